//! What each step of the de-noising does on one chromosome (the paper's figures 5 and 6).

use std::ops::Range;
use std::rc::Rc;

use itertools::{Itertools, izip};

use super::Picked;
use super::profiles::{bars, chromosome_axis, chromosomes, symmetric};
use crate::genome::Locus;
use crate::patterns::{Denoiser, Denoising, power_spectrum};
use crate::plot::{Axis, Figure, Ink, Mark, Panel, Viewport};
use crate::present::{Picker, Plot, Selection, Table};
use crate::row;

/// The spectrum is drawn down to this many powers of ten below its top.
const DECADES: f64 = 8.0;
/// Frequencies are averaged in this many bands for each power of ten.
const BANDS_PER_DECADE: f64 = 30.0;

fn strongest(picked: &Picked) -> Option<Locus> {
    let strength = |whole: &Locus| {
        let values = &picked.denoised[picked.probes.within(*whole)];
        crate::patterns::dot(values, values)
    };
    chromosomes(picked).max_by(|left, right| strength(left).total_cmp(&strength(right)))
}

/// The pattern's chromosomes, after the one where it is strongest.
pub(super) fn chromosome_menu(picked: &Picked, selection: &Selection) -> Picker {
    let first = strongest(picked).map(|whole| ("strongest".into(), format!("Strongest (chr{})", whole.chromosome)));
    let each = picked.probes.chromosomes().map(|(chromosome, _)| (chromosome.to_string(), format!("chr{chromosome}")));
    Picker::menu(selection, "pattern-chromosome", "Chromosome", first.into_iter().chain(each))
}

/// One pattern on one chromosome.
struct Excerpt {
    picked: Picked,
    whole: Locus,
    range: Range<usize>,
}

/// The steps and the spectrum, on the chromosome that the menu names.
pub(super) fn plots(picked: &Picked, name: &str) -> Vec<Plot> {
    let Some(whole) = chromosomes(picked).find(|whole| whole.chromosome.to_string() == name).or(strongest(picked))
    else {
        return Vec::new();
    };
    let excerpt = Rc::new(Excerpt { picked: picked.clone(), whole, range: picked.probes.within(whole) });
    let place = format!("{} on chr{}", picked.name, whole.chromosome);
    vec![steps_plot(excerpt.clone(), &place), spectrum_plot(excerpt, &place)]
}

fn steps_plot(excerpt: Rc<Excerpt>, place: &str) -> Plot {
    let listed = excerpt.clone();
    let columns = ["position", "cohort_mean", "pattern", "thresholded", "denoised"];
    let numbers = Table::new("pattern_steps.tsv", "De-noising", columns, move |emit| {
        let [mean, raw, thresholded, denoised] = listed.steps();
        for index in listed.range.clone() {
            let position = listed.picked.probes.loci[index].middle();
            emit(row![position, mean[index], raw[index], thresholded[index], denoised[index]]);
        }
    });
    let caption = "The threshold removes what is no stronger than noise; the distance penalty then removes what rests on \
        probes that lie far apart.";
    let figure = move |viewport: &Viewport| excerpt.steps_figure(viewport);
    Plot::new("pattern_steps", format!("De-noising {place}"), caption, numbers, figure)
}

fn spectrum_plot(excerpt: Rc<Excerpt>, place: &str) -> Plot {
    let listed = excerpt.clone();
    let columns = ["cycles", "log10_power", "log10_power_denoised"];
    let numbers = Table::new("pattern_spectrum.tsv", "Power spectrum", columns, move |emit| {
        let [raw, denoised] = listed.log_spectra();
        izip!(1usize.., raw, denoised).for_each(|(cycles, raw, denoised)| emit(row![cycles, raw, denoised]));
    });
    let caption = "A check that does not use wavelets: de-noising should keep the power of broad changes, on the left, \
        and remove the flat floor of noise, on the right.";
    let figure = move |viewport: &Viewport| excerpt.spectrum_figure(viewport);
    Plot::new("pattern_spectrum", format!("Power spectrum of {place}"), caption, numbers, figure)
}

impl Excerpt {
    /// At all of the pattern's probes: the cohort's mean, the pattern, thresholded, and with the penalty too.
    fn steps(&self) -> [Vec<f32>; 4] {
        let (patterns, raw) = (&self.picked.patterns, &self.picked.component.profile);
        // A pattern of one chromosome starts partway through the probes of the mean.
        let first = patterns.main[0].probes.within(self.whole).start - self.range.start;
        let [thresholded, penalised] = [false, true].map(|penalises_distance| {
            Denoiser::by_arm(
                patterns.cohort.genome(),
                &self.picked.probes,
                &Denoising { penalises_distance, ..patterns.denoising },
            )
            .pattern(raw)
        });
        [patterns.mean[first..][..raw.len()].to_vec(), raw.clone(), thresholded, penalised]
    }

    fn steps_figure(&self, viewport: &Viewport) -> Figure {
        let (axis, probes) = (chromosome_axis(&self.picked.patterns, self.whole, viewport, 1.0), &self.picked.probes);
        let titles = ["The cohort's mean", "The pattern from the SVD", "Thresholded", "With the distance penalty"];
        let (steps, mut figure) = (self.steps(), Figure::new(viewport));
        for (step, (title, values)) in titles.into_iter().zip(&steps).enumerate() {
            let panel = axis.panel(symmetric("log2 ratio", &steps[step.min(1)][self.range.clone()])).titled(title);
            // This plot keeps to its chromosome when the others zoom.
            figure = figure.row(80.0, [Panel { genome_length: None, ..panel.with(bars(&axis, probes, values)) }]);
        }
        figure.row(14.0, [Panel { genome_length: None, ..axis.ideogram() }])
    }

    fn log_spectra(&self) -> [Vec<f64>; 2] {
        [&self.picked.component.profile, &self.picked.denoised].map(|values| {
            power_spectrum(&values[self.range.clone()]).into_iter().map(|power| libm::log10(power.max(1e-20))).collect()
        })
    }

    fn spectrum_figure(&self, viewport: &Viewport) -> Figure {
        let (spectra, inks) = (self.log_spectra(), [Ink::Muted, Ink::Series(0)]);
        let top = spectra.iter().flatten().copied().fold(-6.0, f64::max).ceil();
        let ticks = (0..5).map(|power| (f64::from(power), 10u32.pow(power).to_string()));
        let x =
            Axis::new("cycles along the chromosome", 0.0, libm::log10(spectra[0].len().max(2) as f64)).labelled(ticks);
        let lines = spectra.iter().zip(inks).map(|(powers, ink)| {
            let points = (1..).map(|cycles| libm::log10(f64::from(cycles))).zip(powers.iter().copied()).collect_vec();
            let bands = points
                .chunk_by(|left, right| (left.0 * BANDS_PER_DECADE).floor() == (right.0 * BANDS_PER_DECADE).floor());
            let through =
                bands.map(|band| (band[band.len() / 2].0, crate::stats::mean(band.iter().map(|point| point.1))));
            Mark::line(through, ink)
        });
        let panel = Panel::new(x, Axis::new("log10 power", top - DECADES, top)).with(lines);
        Figure::new(viewport).row(200.0, [panel.keyed(inks.into_iter().zip(["from the SVD", "de-noised"]))])
    }
}
