//! What is tested against the clinic: loadings, arms and recurrent regions.

use std::collections::BTreeSet;

use super::Grouping;
use crate::genome::Locus;
use crate::model::{Call, Cohort, Sample};
use crate::patterns::grid::carries;
use crate::patterns::{Pattern, Patterns};
use crate::stats;

crate::choices! {
    /// What stands for an arm or a region in a test.
    Measure {
        /// Whether it is called gained or lost
        Calls = "calls",
        /// Its log2 ratio
        Log2 = "log2",
    }
}

/// One number for each case.
#[derive(Clone, Debug)]
pub struct Feature {
    /// `pattern_1`, `1p loss`, or a region's name.
    pub name: String,
    /// `pattern`, `arm` or `region`.
    pub kind: &'static str,
    /// What it is made of, or where it lies.
    pub description: String,
    source: Source,
}

/// A sign asks for calls in that direction, and none for log2 ratios.
#[derive(Clone, Debug)]
enum Source {
    Loadings(Vec<f64>),
    Arm(usize, Option<i8>),
    Region(Locus, Option<i8>),
}

impl Feature {
    /// Every pattern, arm and region of a cohort.
    pub(super) fn all(
        cohort: &Cohort,
        patterns: Option<&Patterns>,
        regions: &[(String, Locus, i8)],
        measure: Measure,
    ) -> Vec<Self> {
        let signs = if measure == Measure::Calls { &[Some(1), Some(-1)][..] } else { &[None] };
        let arms =
            itertools::iproduct!(0..cohort.genome().arms.len(), signs).map(|(arm, &sign)| Self::arm(cohort, arm, sign));
        let (mut places, mut names) = (BTreeSet::new(), BTreeSet::new());
        let regions =
            regions.iter().filter(|(_, locus, sign)| places.insert((*locus, *sign))).map(|(name, locus, sign)| Self {
                name: if names.insert(name) { name.clone() } else { format!("{name} at {locus}") },
                kind: "region",
                description: locus.to_string(),
                source: Source::Region(*locus, (measure == Measure::Calls).then_some(*sign)),
            });
        patterns.into_iter().flat_map(Patterns::all).map(Self::pattern).chain(arms).chain(regions).collect()
    }

    fn pattern(pattern: &Pattern) -> Self {
        let caveat = pattern.caveat.map(|caveat| format!(" ({})", caveat.label())).unwrap_or_default();
        let source = Source::Loadings(pattern.component.loadings.clone());
        Self {
            name: pattern.name.clone(),
            kind: "pattern",
            description: format!("{}{caveat}", pattern.summary),
            source,
        }
    }

    pub(super) fn arm(cohort: &Cohort, index: usize, sign: Option<i8>) -> Self {
        let (arm, change) =
            (&cohort.genome().arms[index], sign.map_or("", |sign| if sign > 0 { " gain" } else { " loss" }));
        Self {
            name: format!("{}{change}", arm.name),
            kind: "arm",
            description: arm.locus.to_string(),
            source: Source::Arm(index, sign),
        }
    }

    /// Whether its values are 1 for a carrier and 0 for any other case.
    pub fn is_call(&self) -> bool {
        matches!(self.source, Source::Arm(_, Some(_)) | Source::Region(_, Some(_)))
    }

    /// Its value for each of the cohort's cases; NaN where it is not assessed or the call is uncertain.
    pub fn values(&self, cohort: &Cohort) -> Vec<f64> {
        let each = |value: &dyn Fn(&Sample) -> f64| cohort.cases().map(value).collect();
        let number = |carries: Option<bool>| carries.map_or(f64::NAN, f64::from);
        match self.source {
            Source::Loadings(ref loadings) => loadings.clone(),
            Source::Arm(arm, None) => each(&|case| case.calls.arms[arm].log2.into()),
            Source::Arm(arm, Some(sign)) => {
                each(&|case| number(carries(case.calls.arms[arm].call, case.calls.arms[arm].log2, sign)))
            }
            Source::Region(locus, None) => each(&|case| case.log2_over(locus)),
            Source::Region(locus, Some(sign)) => {
                each(&|case| {
                    let call = cohort.call_at(case, locus);
                    // Only an uncertain call needs its level, which takes another search.
                    let log2 = if call == Call::Uncertain { case.log2_over(locus) as f32 } else { f32::NAN };
                    number(carries(call, log2, sign))
                })
            }
        }
    }
}

/// Two groups from a feature's values: without and with the call, or the lower and the upper half.
pub fn split(values: &[f64], is_call: bool) -> Grouping {
    let median = stats::median(values);
    // Where most cases share the highest value, the cut goes below it.
    let is_top = !values.iter().any(|&value| value > median);
    let is_upper = |value: f64| if is_call { value > 0.0 } else { value > median || (is_top && value == median) };
    let names = if is_call { ["without", "with"] } else { ["lower half", "upper half"] };
    let members = values.iter().map(|&value| (!value.is_nan()).then(|| is_upper(value).into())).collect();
    Grouping { names: names.map(Into::into).into(), members }
}
