//! The Fourier power spectrum, which checks the de-noising independently (the paper's figure 6).

use std::f64::consts::TAU;

use crate::stats;

/// Each frequency takes a pass over the values, and beyond this many there is only the floor of noise.
const MOST_CYCLES: usize = 2000;

/// The power at 1, 2, … cycles over the values, which are taken as evenly spaced.
pub fn power_spectrum(values: &[f32]) -> Vec<f64> {
    let (count, centre) = (values.len(), stats::mean(values));
    let turns: Vec<(f64, f64)> = (0..count).map(|step| libm::sincos(TAU * step as f64 / count as f64)).collect();
    let power = |cycles: usize| {
        let (mut sine, mut cosine, mut step) = (0.0, 0.0, 0);
        for &value in values {
            let value = f64::from(value) - centre;
            (sine, cosine) = (sine + value * turns[step].0, cosine + value * turns[step].1);
            step = if step + cycles < count { step + cycles } else { step + cycles - count };
        }
        (sine * sine + cosine * cosine) / count as f64
    };
    (1..=MOST_CYCLES.min(count / 2)).map(power).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wave_has_all_its_power_at_its_own_frequency() {
        let wave: Vec<f32> = (0..20).map(|at| 5.0 + libm::sin(TAU * 3.0 * f64::from(at) / 20.0 + 1.0) as f32).collect();
        let expected = [0.0, 0.0, 5.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        approx::assert_abs_diff_eq!(power_spectrum(&wave)[..], expected[..], epsilon = 1e-4);
        assert_eq!(power_spectrum(&wave.repeat(300)).len(), MOST_CYCLES);
    }
}
