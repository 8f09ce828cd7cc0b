//! The one caller that serves every method: baseline, sex, gains and losses, and quality.
//!
//! A method's segments are first joined into stretches that differ by more than the sample's noise. Arms and stretches
//! are then judged by how probable a gain, a loss and no change are, given how much of that genome is altered.

mod baseline;
mod evidence;
mod judge;
mod noise;
mod odds;
mod sex;
mod stretches;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use itertools::izip;

use self::baseline::Baseline;
use self::judge::Judge;
use self::noise::Noise;
use self::sex::{SexJudgement, SexLevels};
use self::stretches::Stretch;
use crate::base::parameters::{Assignment, Group, Parameter};
use crate::base::words::{counted, listed};
use crate::base::{Note, Problem, Result, Settings};
use crate::genome::Chromosome;
use crate::model::{self, Assay, Cohort, Estimate, Estimates, Sample, SampleSheet};

crate::parameters! {
    /// Calls
    Calling {
        /// How probable a gain or loss must be to be called. Below this, a change that the data hint at is uncertain.
        confidence: f64 = 0.9 => Parameter::new("confidence", "Confidence").range(0.55, 0.9999);
        /// Smaller changes are neutral, however precisely they are measured. One copy gained or lost in a fifth of
        /// the cells gives about 0.15.
        least_change: f64 = 0.15 => Parameter::new("least-change", "Least change").unit("log2").range(0.01, 2.0);
        /// Resets the baseline so that a chromosome is neutral: SAMPLE=CHROMOSOME, or a chromosome for all samples.
        baselines: Vec<Assignment<String>> = Vec::new() => Parameter::new("baseline", "Neutral chromosome").advanced();
        /// A gain surely above this is marked as an amplification.
        amplification: f64 = 1.0 => Parameter::new("amplification", "Amplification above").unit("log2").range(0.1, 10.0).advanced();
        /// A loss surely below this is marked as a deep deletion.
        deep_deletion: f64 = -1.2 => Parameter::new("deep-deletion", "Deep deletion below").unit("log2").range(-10.0, -0.1).advanced();
    }
}

/// In a list of changes, a longer gap between two of them holds unchanged DNA.
const LONGEST_LISTED_GAP: u32 = 1_000_000;

/// One sample on its baseline, before its sex is taken into account.
struct Levelled<'a> {
    estimate: &'a Estimate,
    noise: Noise,
    baseline: Baseline,
    /// On the method's own scale.
    stretches: Vec<Stretch>,
    /// Whether what its segments leave out was measured too, and found unchanged.
    lists_only_changes: bool,
}

/// Calls every sample.
pub fn call(estimates: &Arc<Estimates>, sheet: &Arc<SampleSheet>, settings: &Settings) -> Result<Cohort> {
    let calling = Calling::read(settings)?;
    let are_lists = |samples: &[Arc<Estimate>]| model::lists_only_changes(samples.iter(), &estimates.genome);
    let are_all_lists = are_lists(&estimates.samples);
    let is_list = |estimate| are_all_lists || are_lists(std::slice::from_ref(estimate));
    let levelled = estimates.samples.iter().map(|estimate| level(estimate, estimates, &calling, is_list(estimate)));
    let levelled = levelled.collect::<Result<Vec<_>>>()?;
    let sexes = match estimates.assay {
        Assay::Expression => levelled.iter().map(|sample| SexJudgement::of_expression(sample, sheet)).collect(),
        Assay::Dna => {
            SexJudgement::of_dna(&levelled.iter().map(|sample| SexLevels::of(sample, sheet)).collect::<Vec<_>>())
        }
        Assay::Statuses => levelled.iter().map(|sample| SexJudgement::as_given(sample, sheet)).collect::<Vec<_>>(),
    };
    let mut notes = Vec::new();
    let mut warn = |topic, what: &str, names: Vec<&str>| {
        let text = format!("{what} in {}: {}.", counted(names.len(), "sample"), listed(&names, 8));
        notes.extend((!names.is_empty()).then(|| Note::warning(topic, text)));
    };
    let named = |is_meant: &dyn Fn(&Levelled, &SexJudgement) -> bool| {
        let meant = izip!(&levelled, &sexes).filter(|(sample, sex)| is_meant(sample, sex));
        meant.map(|(sample, _)| sample.estimate.name.as_str()).collect()
    };
    warn("Quality", "The noise is too high for any call", named(&|sample, _| sample.noise.is_too_high()));
    warn("Baseline", "The neutral level is ambiguous", named(&|sample, _| sample.baseline.doubt.is_some()));
    warn("Sex", "X and Y do not match the stated sex", named(&|_, sex| sex.mismatch.is_some()));

    let called = |(estimate, sample, sex): (&Arc<Estimate>, Levelled, SexJudgement)| Sample {
        estimate: estimate.clone(),
        calls: Judge::new(&calling, estimates, sample, sex).calls(),
    };
    let samples = izip!(&estimates.samples, levelled, sexes).map(called).collect();
    Ok(Cohort::new(estimates.clone(), sheet.clone(), samples, notes))
}

fn level<'a>(
    estimate: &'a Estimate,
    estimates: &Estimates,
    calling: &Calling,
    lists_only_changes: bool,
) -> Result<Levelled<'a>> {
    let noise = Noise::of(estimate, estimates);
    let stretches =
        stretches::join(&estimate.segments, &noise, if lists_only_changes { LONGEST_LISTED_GAP } else { u32::MAX });
    let baseline = match Assignment::find(&calling.baselines, &estimate.name) {
        _ if estimates.assay == Assay::Statuses => Baseline::at(0.0),
        Some(name) => {
            let level = Chromosome::parse(name).and_then(|chromosome| stretches::level_of(&stretches, chromosome));
            Baseline::at(level.ok_or_else(|| {
                let sample = &estimate.name;
                Problem::refusal(format!("--baseline names chromosome \"{name}\", on which {sample} has no segment."))
            })?)
        }
        None if noise.is_too_high() || lists_only_changes => Baseline::at(0.0),
        None => Baseline::find(&stretches, &noise, estimate.profile.is_none()),
    };
    Ok(Levelled { estimate, noise, baseline, stretches, lists_only_changes })
}

/// The parameters that [`call`] reads.
pub fn parameters() -> Vec<Group> {
    vec![Calling::group()]
}
