//! Local spatial bias: the paper's `seg`, which is a trend, its zones, and a rule that picks the biased ones.

use serde::{Deserialize, Serialize};

use super::{Grid, loess, nem};
use crate::stats::mad;

crate::choices! {
    /// Which way a biased area may differ from the rest of the slide.
    Direction {
        /// Upward and downward
        Both = "both",
        /// Upward only
        Up = "up",
        /// Downward only
        Down = "down",
    }
}

/// How to look for local bias. The default is the paper's for log-ratios.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Search {
    /// The share of the spots in each local fit of the trend.
    pub span: f64,
    /// The paper's K.
    pub zones: usize,
    /// The weight of the neighbours in NEM.
    pub beta: f64,
    /// How far a zone's mean must be from that of the unbiased zones.
    pub threshold: f64,
    /// The paper's p_max: the share of the slide that may be biased in one direction.
    pub largest_share: f64,
    /// Which way to look.
    pub direction: Direction,
    /// Whether to guard against taking a gradient, or noise, for local bias.
    pub is_guarded: bool,
}

impl Default for Search {
    fn default() -> Self {
        let (span, direction) = (loess::SPAN, Direction::Both);
        Self { span, zones: 5, beta: 1.0, threshold: 0.15, largest_share: 0.25, direction, is_guarded: true }
    }
}

/// A signal and its trend, ready to be divided into zones with any K and beta.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Landscape {
    /// The slide's shape.
    pub grid: Grid,
    /// The signal, less any broad gradient.
    pub signal: Vec<f32>,
    /// Its trend.
    pub trend: Vec<f32>,
    /// The threshold in force: the one asked for, or more on an uneven slide.
    pub threshold: f64,
    /// Whether a broad gradient was taken out first.
    pub had_gradient: bool,
}

/// A slide's zones, and which are biased.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Zoning {
    /// Each spot's zone, from 0.
    pub zones: Vec<u8>,
    /// For each zone: 1 if biased upward, -1 if downward, else 0.
    pub verdicts: Vec<i8>,
}

impl Zoning {
    /// Whether a spot lies in a biased zone.
    pub fn is_biased(&self, spot: usize) -> bool {
        self.verdicts[usize::from(self.zones[spot])] != 0
    }

    /// The number of spots in biased zones, empty ones included.
    pub fn biased_spots(&self) -> usize {
        (0..self.zones.len()).filter(|&spot| self.is_biased(spot)).count()
    }
}

/// A biased zone must stand out from the trend's ordinary ups and downs, and from noise, by this many standard deviations.
const STANDING_OUT: f64 = 5.0;
/// A gradient is looked for once the trend's standard deviation passes this share of the threshold.
const UNEVEN: f64 = 1.0 / 3.0;
const BROAD_SPAN: f64 = 0.4;
/// A broad surface counts as a gradient if it leaves at most this share of the trend's spread.
const LEFT_BY_GRADIENT: f64 = 0.6;

impl Landscape {
    /// Estimates the trend of a signal, in which NaN is a missing spot.
    ///
    /// The ends of a steep gradient pass the paper's rule, though subtracting the trend would mend them, and they hide
    /// any real patch. So a guarded search takes such a gradient out, and raises the threshold on an uneven slide.
    pub fn new(grid: Grid, signal: Vec<f32>, search: &Search) -> Self {
        let trend = loess::trend(grid, &signal, search.span);
        let mut landscape = Self { grid, signal, trend, threshold: search.threshold, had_gradient: false };
        if search.is_guarded {
            if mad(&landscape.trend) > UNEVEN * search.threshold {
                landscape.remove_any_gradient();
            }
            landscape.threshold = search.threshold.max(STANDING_OUT * mad(&landscape.trend));
        }
        landscape
    }

    fn remove_any_gradient(&mut self) {
        let broad = loess::trend(self.grid, &self.signal, BROAD_SPAN);
        let flattened = difference(&self.trend, &broad);
        if mad(&flattened) <= LEFT_BY_GRADIENT * mad(&self.trend) {
            (self.signal, self.trend, self.had_gradient) = (difference(&self.signal, &broad), flattened, true);
        }
    }

    /// Divides the trend into zones by NEM, and judges each by the mean of its unsmoothed signal.
    pub fn zoning(&self, search: &Search) -> Zoning {
        let zones = nem::zones(self.grid, &self.trend, search.zones, search.beta);
        let mut totals = [Total::default(); nem::MOST_ZONES];
        for (&zone, &value) in zones.iter().zip(&self.signal).filter(|(_, value)| !value.is_nan()) {
            totals[usize::from(zone)].spots += 1.0;
            totals[usize::from(zone)].sum += f64::from(value);
        }
        let signs: &[i8] = match search.direction {
            Direction::Both => &[1, -1],
            Direction::Up => &[1],
            Direction::Down => &[-1],
        };
        let room = search.largest_share * totals.iter().map(|total| total.spots).sum::<f64>();
        let residuals = self.signal.iter().zip(&self.trend).map(|(signal, trend)| signal - trend);
        let noise = if search.is_guarded { mad(residuals) } else { 0.0 };
        let mut verdicts = vec![0; nem::MOST_ZONES];
        // A patch in one direction shifts the reference for the other, so a second round leaves it out.
        for _ in 0..2 {
            let earlier = std::mem::replace(&mut verdicts, vec![0; nem::MOST_ZONES]);
            for &sign in signs {
                let oriented = |(total, &verdict): (&Total, &i8)| match verdict == -sign {
                    true => Total::default(),
                    false => Total { sum: f64::from(sign) * total.sum, ..*total },
                };
                let oriented: Vec<Total> = totals.iter().zip(&earlier).map(oriented).collect();
                raised_zones(&oriented, self.threshold, noise, room).for_each(|zone| verdicts[zone] = sign);
            }
        }
        Zoning { zones, verdicts }
    }
}

fn difference(values: &[f32], subtracted: &[f32]) -> Vec<f32> {
    values.iter().zip(subtracted).map(|(value, subtracted)| value - subtracted).collect()
}

#[derive(Clone, Copy, Default)]
struct Total {
    spots: f64,
    sum: f64,
}

/// The paper's rule. The highest zones, up to `room` spots, are candidates, and the rest give the reference.
/// A candidate is biased if it exceeds that by the threshold, or lies nearer to the biased zone above it.
/// Given the `noise` of a spot, it must also exceed what chance gives a zone of its size.
fn raised_zones(totals: &[Total], threshold: f64, noise: f64, mut room: f64) -> impl Iterator<Item = usize> {
    let mean = move |zone: usize| totals[zone].sum / totals[zone].spots;
    let mut order: Vec<usize> = (0..totals.len()).filter(|&zone| totals[zone].spots > 0.0).collect();
    order.sort_by(|&left, &right| mean(right).total_cmp(&mean(left)));
    let fits = |zone: &&usize| {
        room -= totals[**zone].spots;
        room > 0.0
    };
    let rest = order.split_off(order.iter().take_while(fits).count());
    let over_rest = |part: fn(&Total) -> f64| rest.iter().map(|&zone| part(&totals[zone])).sum::<f64>();
    let reference = over_rest(|total| total.sum) / over_rest(|total| total.spots);
    let mut needed = threshold;
    order.into_iter().take_while(move |&zone| {
        let excess = mean(zone) - reference;
        let by_chance = STANDING_OUT * noise / totals[zone].spots.sqrt();
        excess > std::mem::replace(&mut needed, threshold.min(excess / 2.0)).max(by_chance)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn raised(zones: &[(f64, f64)]) -> Vec<usize> {
        let totals: Vec<Total> = zones.iter().map(|&(spots, mean)| Total { spots, sum: spots * mean }).collect();
        raised_zones(&totals, 0.15, 0.04, 25.0).collect()
    }

    #[test]
    fn the_rule_follows_the_paper() {
        assert_eq!(raised(&[(90.0, 0.0), (5.0, 0.5), (5.0, 0.2)]), [1, 2]);
        assert_eq!(raised(&[(90.0, 0.0), (10.0, 0.14)]), [0; 0], "below the threshold");
        assert_eq!(raised(&[(99.0, 0.0), (1.0, 0.18)]), [0; 0], "too few spots for that noise");
        assert_eq!(raised(&[(70.0, 0.0), (30.0, 0.9)]), [0; 0], "too large to be local");
        assert_eq!(raised(&[(80.0, 0.0), (5.0, 0.2), (5.0, 0.11)]), [1, 2], "nearer to the biased zone");
        assert_eq!(raised(&[(80.0, 0.0), (5.0, 0.2), (5.0, 0.09), (0.0, 0.0)]), [1], "nearer to the reference");
    }
}
