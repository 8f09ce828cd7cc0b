//! Kaplan-Meier curves and the log-rank test.

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::stats;

/// The normal quantile of a 95% interval.
pub(super) const Z_95: f64 = 1.959_963_984_540_054;

/// How long one case was followed, and how that ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lifetime {
    /// The case's index.
    pub case: usize,
    /// The time of the event or of the last contact.
    pub time: f64,
    /// Whether it ended with the event.
    pub is_event: bool,
}

/// The cases with a known time and outcome, from the shortest time up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FollowUp(Vec<Lifetime>);

/// A Kaplan-Meier curve at one time when a case ended.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The time.
    pub time: f64,
    /// The cases followed until at least then.
    pub at_risk: usize,
    /// Those with the event then.
    pub events: usize,
    /// Those last seen then.
    pub censored: usize,
    /// The share estimated to be free of the event afterwards.
    pub survival: f64,
    /// Its 95% interval, from Greenwood's variance on the log scale.
    pub interval: (f64, f64),
}

pub(super) fn are_tied(left: &Lifetime, right: &Lifetime) -> bool {
    left.time == right.time
}

impl FollowUp {
    /// From each case's time and whether it had the event. A case that lacks either is left out.
    pub fn new(cases: impl IntoIterator<Item = (f64, Option<bool>)>) -> Self {
        let known = |(case, (time, event)): (usize, (f64, Option<bool>))| {
            Some(Lifetime { case, time, is_event: event? }).filter(|_| time >= 0.0)
        };
        let mut lifetimes: Vec<Lifetime> = cases.into_iter().enumerate().filter_map(known).collect();
        lifetimes.sort_by(|left, right| left.time.total_cmp(&right.time));
        Self(lifetimes)
    }

    /// The cases, from the shortest time up.
    pub fn lifetimes(&self) -> &[Lifetime] {
        &self.0
    }

    /// The number of events.
    pub fn events(&self) -> usize {
        self.0.iter().filter(|lifetime| lifetime.is_event).count()
    }

    /// Only the cases whose index is accepted.
    pub fn among(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        Self(self.0.iter().filter(|lifetime| is_kept(lifetime.case)).copied().collect())
    }

    /// The number of cases followed until at least this time.
    pub fn at_risk(&self, time: f64) -> usize {
        self.0.len() - self.0.partition_point(|lifetime| lifetime.time < time)
    }

    /// The Kaplan-Meier curve.
    pub fn curve(&self) -> Vec<Step> {
        let (mut remaining, mut survival, mut log_variance) = (self.0.len(), 1.0, 0.0);
        let step = |tied: &[Lifetime]| {
            let (at_risk, events) = (remaining, tied.iter().filter(|lifetime| lifetime.is_event).count());
            remaining -= tied.len();
            survival *= 1.0 - events as f64 / at_risk as f64;
            log_variance += events as f64 / (at_risk as f64 * (at_risk - events) as f64);
            let factor = libm::exp(Z_95 * f64::sqrt(log_variance));
            let interval = if survival > 0.0 {
                (survival / factor, f64::min(survival * factor, 1.0))
            } else {
                (f64::NAN, f64::NAN)
            };
            Step { time: tied[0].time, at_risk, events, censored: tied.len() - events, survival, interval }
        };
        self.0.chunk_by(are_tied).map(step).collect()
    }

    /// The time at which the curve reaches one half; the middle of the stretch, if it rests there.
    pub fn median(&self) -> Option<f64> {
        let curve = self.curve();
        let first_below = |level: f64| curve.iter().find(|step| step.survival < level);
        Some(first_below(0.5 + 1e-9)?.time.midpoint(first_below(0.5 - 1e-9).or(curve.last())?.time))
    }

    /// The log-rank test's p-value, given each case's group; NaN unless two groups are at risk at an event.
    pub fn log_rank(&self, groups: &[Option<usize>]) -> f64 {
        let count = groups.iter().flatten().max().map_or(0, |last| last + 1);
        let (mut at_risk, mut excess) = (vec![0.0; count], vec![0.0; count]);
        let mut covariance = Array2::<f64>::zeros((count, count));
        for tied in self.0.chunk_by(are_tied).rev() {
            let mut events = 0.0;
            for (lifetime, group) in tied.iter().filter_map(|lifetime| Some((lifetime, groups[lifetime.case]?))) {
                at_risk[group] += 1.0;
                excess[group] += f64::from(lifetime.is_event);
                events += f64::from(lifetime.is_event);
            }
            let total: f64 = at_risk.iter().sum();
            let spread = events * (total - events) / (total - 1.0).max(1.0);
            for row in (0..count).filter(|_| events > 0.0) {
                excess[row] -= events * at_risk[row] / total;
                for column in 0..count {
                    covariance[[row, column]] +=
                        spread * at_risk[row] / total * (f64::from(row == column) - at_risk[column] / total);
                }
            }
        }
        // The excesses sum to zero, so one group adds nothing.
        let informative: Vec<usize> = (0..count).filter(|&group| covariance[[group, group]] > 0.0).skip(1).collect();
        let covariance = covariance.select(Axis(0), &informative).select(Axis(1), &informative);
        let score: Vec<f64> = informative.iter().map(|&group| excess[group]).collect();
        score_test(&covariance, &score, informative.len())
    }
}

/// The p-value of `score' information⁻¹ score` as a chi-squared statistic.
pub(super) fn score_test(information: &Array2<f64>, score: &[f64], freedom: usize) -> f64 {
    let column = ndarray::aview1(score).insert_axis(Axis(1));
    let solved = stats::solve_positive_definite(information.view(), column);
    let statistic = solved.map_or(f64::NAN, |solved| solved.iter().zip(score).map(|(x, y)| x * y).sum());
    stats::chi_squared_tail(statistic, freedom as f64)
}

#[cfg(test)]
pub(super) mod tests {
    use approx::assert_abs_diff_eq;
    use proptest::prelude::*;

    use super::*;

    const NA: f64 = f64::NAN;
    /// These go by the same names, in lower case, in the R calls.
    #[rustfmt::skip]
    pub const TIME: [f64; 24] = [5., 8., 8., 12., 3., 3., 3., 20., 15., 9., NA, 7., 12., 12., 1., 18., 22., 6., 8., 14., 10., 2., 16., 11.];
    #[rustfmt::skip]
    const EVENT: [f64; 24] = [1., 1., 1., 0., 1., 1., 0., 0., 1., 1., 1., 0., 1., 1., 1., 0., 1., NA, 0., 1., 1., 1., 0., 1.];
    #[rustfmt::skip]
    pub const X: [f64; 24] = [
        0.8, 0.1, 1.2, -0.4, 1.9, 0.3, -0.2, -1.5, -0.7, NA, 0.5, 0.9, -1.1, 0.6, 1.4, 0.2, -0.9, 0.4, -0.3, 0.7, -0.6, -0.1, -1.3, 1.0,
    ];
    pub const G: [u8; 24] = [1, 0, 1, 0, 1, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 1, 0, 0];

    pub fn follow_up() -> FollowUp {
        FollowUp::new(TIME.into_iter().zip(EVENT.map(|event| (!event.is_nan()).then_some(event == 1.0))))
    }

    /// `g`, and `h <- rep(0:2, 8)`.
    pub fn groupings() -> [[Option<usize>; 24]; 2] {
        [G.map(|group| Some(group.into())), std::array::from_fn(|case| Some(case % 3))]
    }

    #[test]
    fn kaplan_meier_matches_r() {
        // summary(survfit(Surv(time, event) ~ 1)): time, n.risk, surv, lower, upper
        let expected = [
            [1., 22., 0.95454545, 0.87135501, 1.],
            [2., 21., 0.90909091, 0.79656151, 1.],
            [3., 20., 0.81818182, 0.67189414, 0.99631988],
            [5., 17., 0.77005348, 0.61179928, 0.9692433],
            [8., 15., 0.66737968, 0.49250691, 0.90434393],
            [9., 12., 0.61176471, 0.43176598, 0.86680301],
            [10., 11., 0.55614973, 0.37451318, 0.82587888],
            [11., 10., 0.50053476, 0.32039243, 0.78196307],
            [12., 9., 0.38930481, 0.22092176, 0.68602677],
            [14., 6., 0.32442068, 0.16599248, 0.63405749],
            [15., 5., 0.25953654, 0.11653681, 0.57800809],
        ];
        let drops = follow_up().curve().into_iter().filter(|step| step.events > 0 && step.survival > 0.0);
        let found =
            drops.flat_map(|step| [step.time, step.at_risk as f64, step.survival, step.interval.0, step.interval.1]);
        assert_abs_diff_eq!(found.collect::<Vec<_>>()[..], expected.as_flattened(), epsilon = 1e-7);
        // quantile(survfit(Surv(time, event) ~ g), 0.5)
        assert_eq!([0, 1].map(|group| follow_up().among(|case| G[case] == group).median()), [Some(14.0), Some(9.0)]);
    }

    #[test]
    fn log_rank_matches_r() {
        // survdiff(Surv(time, event) ~ g)$pvalue, and the same with h
        let found = groupings().map(|groups| follow_up().log_rank(&groups));
        assert_abs_diff_eq!(found[..], [0.1503297146, 0.2054823034][..], epsilon = 1e-8);
        assert!(follow_up().log_rank(&[Some(1); 24]).is_nan() && follow_up().log_rank(&[None; 24]).is_nan());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(32))]
        #[test]
        fn without_censoring_the_curve_is_the_share_left(times in prop::collection::vec(0..9u8, 1..30)) {
            let follow_up = FollowUp::new(times.iter().map(|&time| (time.into(), Some(true))));
            for step in follow_up.curve() {
                let left = times.iter().filter(|&&time| f64::from(time) > step.time).count();
                assert_abs_diff_eq!(step.survival, left as f64 / times.len() as f64, epsilon = 1e-12);
            }
            prop_assert_eq!(follow_up.median(), Some(stats::median(times.iter().map(|&time| f64::from(time)))));
        }
    }
}
