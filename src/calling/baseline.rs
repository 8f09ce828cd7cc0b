//! The level at which a genome is neutral. It is one of the levels at which much of the genome lies, and need not be
//! the median.

use itertools::Itertools;

use super::noise::Noise;
use super::stretches::{Stretch, level_of};

/// Levels are gathered in bins of this width, this far to either side of the median.
const BIN: f64 = 0.02;
const REACH: f64 = 2.0;
/// Levels closer than about twice this are one.
const LEAST_BANDWIDTH: f64 = 0.04;
/// Data on fewer autosomes cannot tell what is usual in the genome, and keep their own zero.
const FEWEST_CHROMOSOMES: usize = 4;
/// A second level with this much of the commonest one's share could as well be the neutral one.
const RIVAL_SHARE: f64 = 0.7;
/// So could one whose merit is this close.
const RIVAL_MERIT: f64 = 0.5;
/// Of two levels of like merit, one that is this many times commoner wins: a rare one near the average is often subclonal.
const FAR_COMMONER: f64 = 3.0;
/// Another could be neutral if it has this share and draws the average copy number this far towards itself: in a doubled genome,
/// that is a third of a copy.
const LOPSIDED_SHARE: f64 = 0.15;
const LOPSIDED: f64 = 1.0 / 12.0;
/// A level that less of the genome shares is not the neutral one.
const LEAST_SHARE: f64 = 0.08;
/// Lying this much further from the average copy number, as a share of it, offsets being e times as common.
const OFF_AVERAGE: f64 = 0.025;
/// Amplifications count towards that average as if they lay no higher than this above the commonest level.
const HIGHEST_COUNTED: f64 = 1.5;
/// A share of the genome that is as good as nothing.
const NEXT_TO_NOTHING: f64 = 0.01;
/// One copy gained adds at most 0.58, so a step in this range is one copy against two.
const HALVING: std::ops::Range<f64> = 0.7..1.3;
/// Two copies against three in a nearly pure tumour.
const TRISOMY: std::ops::Range<f64> = 0.42..0.7;

/// A sample's neutral level.
#[derive(Clone, Debug)]
pub struct Baseline {
    /// The level, on the method's scale.
    pub level: f64,
    /// Why it may be wrong, as a sentence.
    pub doubt: Option<String>,
}

/// A level at which part of the genome lies.
#[derive(Clone, Copy, Debug)]
struct Mode {
    level: f64,
    share: f64,
}

impl Baseline {
    /// A baseline that is not in doubt.
    pub fn at(level: f64) -> Self {
        Self { level, doubt: None }
    }

    /// The likeliest baseline. Segments that another program has centred keep their zero if a real level lies there.
    pub fn find(stretches: &[Stretch], noise: &Noise, is_centred: bool) -> Self {
        let chromosomes = stretches.iter().map(|stretch| stretch.locus.chromosome).dedup();
        let autosomes = chromosomes.filter(|chromosome| chromosome.is_autosome()).collect_vec();
        let modes = modes(stretches, LEAST_BANDWIDTH.max(noise.arm_error() / 2.0));
        let is_at_zero = |mode: &Mode| mode.level.abs() < 0.1 && mode.share > 0.15;
        let (Some(&commonest), true) = (modes.first(), autosomes.len() >= FEWEST_CHROMOSOMES) else {
            return Self::at(0.0);
        };
        if is_centred && modes.iter().any(is_at_zero) {
            return Self::at(0.0);
        }

        let steps = autosomes.iter().filter_map(|&chromosome| Some(level_of(stretches, chromosome)? - commonest.level));
        let (doubled, others): (Vec<f64>, Vec<f64>) =
            steps.filter(|step| step.abs() > 0.3).partition(|step| HALVING.contains(step));
        if doubled.len() >= 3 && 3 * others.len() <= doubled.len() {
            let step = crate::stats::median(&doubled);
            let doubt = format!(
                "{} chromosomes lie {step:.1} log2 above the rest, with little in between, so the genome is read as \
                 near-haploid with those retained. They could instead be doubled in a diploid genome.",
                doubled.len()
            );
            return Self { level: commonest.level + step, doubt: Some(doubt) };
        }

        let (chosen, rival) = neutral_and_rival(&modes);
        let Some(other) = rival else { return Self::at(chosen.level) };
        let doubt = format!(
            "The baseline is ambiguous: {:.0}% of the genome lies at the level taken as neutral, and {:.0}% at \
             {:+.2} log2. If that is the neutral level, reset the baseline to one of its chromosomes.",
            100.0 * chosen.share,
            100.0 * other.share,
            other.level - chosen.level
        );
        Self { level: chosen.level, doubt: Some(doubt) }
    }
}

/// Gains and losses are reckoned from a tumour's ploidy, its average copy number rounded. So the neutral level is a
/// common one near the average, which in a genome that has doubled and then lost much need not be the commonest.
/// `modes` is not empty.
fn neutral_and_rival(modes: &[Mode]) -> (Mode, Option<Mode>) {
    let copies = |mode: &Mode| libm::exp2((mode.level - modes[0].level).min(HIGHEST_COUNTED));
    let average = modes.iter().map(|mode| mode.share * copies(mode)).sum::<f64>()
        / modes.iter().map(|mode| mode.share).sum::<f64>();
    let merit = |mode: &Mode| libm::log(mode.share) - (copies(mode) / average - 1.0).abs() / OFF_AVERAGE;
    let common = modes.iter().filter(|mode| mode.share >= LEAST_SHARE.min(modes[0].share));
    let ranked = common.copied().sorted_by(|left, right| merit(right).total_cmp(&merit(left))).collect_vec();
    let best = ranked.first().copied().unwrap_or(modes[0]);
    let has_like_merit = |mode: &Mode| merit(mode) > merit(&best) - RIVAL_MERIT;
    let is_rival = |mode: &&Mode| mode.share >= RIVAL_SHARE * best.share || has_like_merit(mode);
    let Some(&rival) = ranked.iter().skip(1).find(is_rival) else {
        let lean = average / copies(&best) - 1.0;
        let draws_average = |mode: &Mode| (mode.level - best.level) * lean > 0.0 && mode.share >= LOPSIDED_SHARE;
        return (best, modes.iter().copied().find(draws_average).filter(|_| lean.abs() > LOPSIDED));
    };
    // Leukaemias with half their chromosomes gained have nothing below their two-copy level.
    let below: f64 = modes.iter().filter(|mode| mode.level < rival.level).map(|mode| mode.share).sum();
    let is_hyperdiploid = TRISOMY.contains(&(best.level - rival.level)) && below < NEXT_TO_NOTHING;
    let is_halved = HALVING.contains(&(rival.level - best.level)) && rival.share >= RIVAL_SHARE * best.share;
    let is_far_commoner = rival.share > FAR_COMMONER * best.share && has_like_merit(&rival);
    if is_hyperdiploid || is_halved || is_far_commoner { (rival, Some(best)) } else { (best, Some(rival)) }
}

/// The peaks of the density of autosomal levels, by length, the one with the largest share first.
fn modes(stretches: &[Stretch], bandwidth: f64) -> Vec<Mode> {
    let autosomal = stretches.iter().filter(|stretch| stretch.locus.chromosome.is_autosome());
    let levels = autosomal.map(|stretch| (stretch.evidence.level(), stretch.evidence.bases)).collect_vec();
    let (total, centre) =
        (levels.iter().map(|level| level.1).sum::<f64>(), crate::stats::weighted_median(levels.clone()));
    // Each bin holds its share of the genome, and the sum of that share times the level.
    let mut bins = vec![(0.0, 0.0); (2.0 * REACH / BIN) as usize];
    for (level, bases) in levels.into_iter().filter(|(level, _)| (level - centre).abs() < REACH - BIN) {
        let bin = &mut bins[((level - centre + REACH) / BIN) as usize];
        *bin = (bin.0 + bases / total, bin.1 + level * bases / total);
    }
    let points =
        bins.iter().filter(|bin| bin.0 > 0.0).map(|&(share, sum)| Mode { level: sum / share, share }).collect_vec();
    let mut modes: Vec<Mode> = Vec::new();
    for point in &points {
        let level = climb(&points, point.level, bandwidth);
        match modes.last_mut() {
            Some(mode) if (mode.level - level).abs() < bandwidth => mode.share += point.share,
            _ => modes.push(Mode { level, share: point.share }),
        }
    }
    modes.sort_by(|left, right| right.share.total_cmp(&left.share));
    modes
}

/// Moves a level to the mean of those around it until it rests on a peak (mean shift, with a triweight kernel).
fn climb(points: &[Mode], mut level: f64, bandwidth: f64) -> f64 {
    for _ in 0..50 {
        let (mut sum, mut total) = (0.0, 0.0);
        for point in points {
            let distance = (point.level - level) / (3.0 * bandwidth);
            let closeness = (1.0 - distance * distance).max(0.0);
            sum += closeness * closeness * closeness * point.share * point.level;
            total += closeness * closeness * closeness * point.share;
        }
        if (std::mem::replace(&mut level, sum / total) - level).abs() < 1e-4 {
            break;
        }
    }
    level
}
