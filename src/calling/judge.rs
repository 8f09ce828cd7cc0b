//! One sample's verdicts on arms, chromosomes and stretches.

use itertools::{Itertools, izip};

use super::evidence::Evidence;
use super::odds::Odds;
use super::sex::{Expected, SexJudgement};
use super::stretches::Stretch;
use super::{Calling, Levelled};
use crate::genome::{Chromosome, Locus, genes};
use crate::model::{Assay, Call, Calls, Estimates, Quality, Segment, Verdict};
use crate::stats::weighted_median;

/// An arm with less of its length under segments, or with fewer genes, is not assessed.
const LEAST_COVERAGE: f64 = 0.2;
const FEWEST_GENES: f64 = 4.0;
/// In a list of changes the rest is unchanged, so most of an arm must be listed.
const LEAST_LISTED_COVERAGE: f64 = 0.5;
/// In expression, a stretch of fewer genes needs more than its level to be called.
const FEWEST_FOCAL_GENES: f64 = 8.0;
/// So does one of fewer probes, on an array with more than this many on an arm.
const FEWEST_DENSE_PROBES: f64 = 4.0;
const DENSE_ARM: f64 = 2500.0;
/// A stretch this far from the level of most of its arm is an event of its own, and no evidence about the arm.
const OWN_EVENT: f64 = 0.25;
/// About this share of arm changes take the whole chromosome.
const WHOLE_CHROMOSOME_SHARE: f64 = 0.4;
/// Neutral is claimed only where a change of this size, one copy in most cells, would have shown.
const EXCLUDED_CHANGE: f64 = 0.45;
/// How probable no change must be for a stretch to be neutral.
const NEUTRAL_CONFIDENCE: f64 = 0.75;
/// Tumours differ in how fully they silence and compensate X, whatever its copy number.
const INACTIVATION_ERROR: f64 = 0.13;
/// No call is surer than the baseline that it is measured from.
const AMBIGUOUS_CONFIDENCE: f32 = 0.7;

/// Judges one sample.
pub struct Judge<'a> {
    calling: &'a Calling,
    estimates: &'a Estimates,
    sample: Levelled<'a>,
    sex: SexJudgement,
}

impl<'a> Judge<'a> {
    /// A judge for this sample.
    pub(super) fn new(
        calling: &'a Calling,
        estimates: &'a Estimates,
        mut sample: Levelled<'a>,
        sex: SexJudgement,
    ) -> Self {
        sample.stretches.retain(|stretch| sex.expected(stretch.locus.chromosome) != Expected::Absent);
        Self { calling, estimates, sample, sex }
    }

    /// Everything that can be said of the sample.
    pub fn calls(self) -> Calls {
        let genome = &self.estimates.genome;
        let evidence = genome.arms.iter().map(|arm| self.evidence_on(arm.locus)).collect_vec();
        let loci = genome.arms.iter().map(|arm| arm.locus).collect_vec();
        let likelihoods =
            izip!(&loci, &evidence).map(|(&locus, evidence)| Some(self.likelihood(locus, (*evidence)?, 0.0)));
        let likelihoods = likelihoods.collect_vec();
        let autosomal = izip!(&loci, &likelihoods).filter(|(locus, _)| locus.chromosome.is_autosome());
        let shares = Odds::shares(&autosomal.filter_map(|(_, likelihood)| *likelihood).collect_vec());

        let prior_of = |arm: usize| {
            let is_sibling =
                |other: &usize| loci.get(*other).is_some_and(|locus| locus.chromosome == loci[arm].chromosome);
            let sibling =
                [arm.wrapping_sub(1), arm + 1].into_iter().find(is_sibling).and_then(|other| likelihoods[other]);
            sibling.map_or(shares, |sibling| shares.towards(sibling.given(shares), WHOLE_CHROMOSOME_SHARE))
        };
        let arms = (0..loci.len()).map(|arm| self.verdict(loci[arm], evidence[arm], prior_of(arm))).collect_vec();
        let chromosomes = genome.spans.iter().map(|span| self.chromosome(span.locus, &arms, shares)).collect();
        let stretches = self.sample.stretches.iter().map(|stretch| self.stretch(stretch, &arms, shares));
        let events = stretches.filter(|event| event.call != Call::Neutral).collect_vec();
        let quality = self.quality(&events);
        Calls {
            baseline: self.sample.baseline.level as f32,
            segments: self.segments(),
            events,
            arms,
            chromosomes,
            quality,
        }
    }

    /// The level at which a chromosome is neutral, on the method's scale.
    fn zero(&self, chromosome: Chromosome) -> f64 {
        self.sample.baseline.level + self.sex.expected(chromosome).zero()
    }

    fn segments(&self) -> Vec<Segment> {
        let kept =
            self.sample.stretches.iter().flat_map(|stretch| &self.sample.estimate.segments[stretch.segments.clone()]);
        kept.map(|segment| Segment { log2: segment.log2 - self.zero(segment.locus.chromosome) as f32, ..*segment })
            .collect()
    }

    /// What the greater part of an arm or chromosome says; `None` if too little of it was measured.
    fn evidence_on(&self, locus: Locus) -> Option<Evidence> {
        let Levelled { estimate, noise, stretches, .. } = &self.sample;
        let part_of = |segment: &Segment| {
            let by_length = segment.locus.overlap(locus) as f64 / segment.locus.length() as f64;
            let probes =
                estimate.profile.as_ref().filter(|_| by_length > 0.0 && by_length < 1.0).map(|profile| &profile.probes);
            let by_probes = probes.map(|probes| {
                let (own, there) = (probes.within(segment.locus), probes.within(locus));
                own.end.min(there.end).saturating_sub(own.start.max(there.start)) as f64 / own.len().max(1) as f64
            });
            noise.evidence(segment).part(by_probes.unwrap_or(by_length))
        };
        let first = stretches
            .partition_point(|stretch| (stretch.locus.chromosome, stretch.locus.end) < (locus.chromosome, locus.start));
        let touched = stretches[first..].iter().take_while(|stretch| stretch.locus.overlap(locus) > 0);
        let inside =
            |stretch: &Stretch| estimate.segments[stretch.segments.clone()].iter().map(part_of).sum::<Evidence>();
        let parts = touched
            .map(|stretch| (stretch.evidence.level(), stretch.locus.overlap(locus) as f64, inside(stretch)))
            .collect_vec();
        let usual =
            weighted_median(parts.iter().filter(|part| part.2.probes > 0.0).map(|&(level, bases, _)| (level, bases)));
        let covered: f64 = parts.iter().map(|part| part.1).sum();
        let evidence: Evidence =
            parts.iter().filter(|part| (part.0 - usual).abs() <= OWN_EVENT).map(|part| part.2).sum();
        let fewest = if self.estimates.assay == Assay::Expression { FEWEST_GENES } else { f64::MIN_POSITIVE };
        let least_coverage = if self.sample.lists_only_changes { LEAST_LISTED_COVERAGE } else { LEAST_COVERAGE };
        (covered >= least_coverage * locus.length() as f64 && evidence.probes >= fewest).then_some(evidence)
    }

    fn likelihood(&self, locus: Locus, evidence: Evidence, shift: f64) -> Odds {
        let level = evidence.level() - self.zero(locus.chromosome) - shift;
        let least_change = if self.estimates.assay == Assay::Statuses { 0.5 } else { self.calling.least_change };
        Odds::likelihood(level, self.error(locus, evidence), self.sample.noise.calibration.tail_freedom, least_change)
    }

    fn error(&self, locus: Locus, evidence: Evidence) -> f64 {
        let is_expressed_x = self.estimates.assay == Assay::Expression && locus.chromosome == Chromosome::X;
        libm::hypot(self.sample.noise.error(evidence), if is_expressed_x { INACTIVATION_ERROR } else { 0.0 })
    }

    fn verdict(&self, locus: Locus, evidence: Option<Evidence>, prior: Odds) -> Verdict {
        let Some(evidence) = evidence else {
            let (log2, error) = (f32::NAN, f32::NAN);
            return Verdict {
                locus,
                probes: 0,
                log2,
                error,
                call: Call::NotAssessed,
                confidence: 0.0,
                is_extreme: false,
            };
        };
        let (level, error) = (evidence.level() - self.zero(locus.chromosome), self.error(locus, evidence));
        let decide = |shift: f64| {
            let Odds { loss, neutral, gain } = self.likelihood(locus, evidence, shift).given(prior);
            let (size, least_change) = ((level - shift).abs(), self.calling.least_change);
            let is_telling = size < least_change && size + 2.0 * error < EXCLUDED_CHANGE.max(2.0 * least_change);
            match self.calling.confidence {
                _ if self.sample.noise.is_too_high() => (Call::Uncertain, 0.0),
                sure if gain >= sure => (Call::Gain, gain),
                sure if loss >= sure => (Call::Loss, loss),
                _ if neutral >= NEUTRAL_CONFIDENCE && is_telling => (Call::Neutral, neutral),
                _ => (Call::Uncertain, gain.max(loss)),
            }
        };
        let (call, confidence) = match self.sex.expected(locus.chromosome).extremes().map(|shifts| shifts.map(decide)) {
            Some([one, other]) if one.0 == other.0 => (one.0, one.1.min(other.1)),
            Some(_) => (Call::Uncertain, 0.5),
            None => decide(0.0),
        };
        let ceiling = if self.sample.baseline.doubt.is_some() { AMBIGUOUS_CONFIDENCE } else { 1.0 };
        let is_extreme = match call {
            _ if self.estimates.assay == Assay::Statuses || locus.chromosome == Chromosome::Y => false,
            Call::Gain => level - error > self.calling.amplification,
            Call::Loss => level + error < self.calling.deep_deletion,
            _ => false,
        };
        let probes = if self.has_probe_counts() { evidence.probes.round() as u32 } else { 0 };
        Verdict {
            locus,
            probes,
            log2: level as f32,
            error: error as f32,
            call,
            confidence: (confidence as f32).min(ceiling),
            is_extreme,
        }
    }

    fn has_probe_counts(&self) -> bool {
        self.sample.estimate.segments.first().is_some_and(|segment| segment.probes > 0)
    }

    /// A chromosome is gained or lost only as a whole: where its arms disagree, they tell the story.
    fn chromosome(&self, locus: Locus, arms: &[Verdict], shares: Odds) -> Verdict {
        let whole = self.verdict(locus, self.evidence_on(locus), shares);
        let matters = |arm: &Verdict| arm.call != Call::NotAssessed || 4 * arm.locus.length() > locus.length();
        let own = arms.iter().filter(|arm| arm.locus.chromosome == locus.chromosome && matters(arm));
        let (decided, undecided): (Vec<&Verdict>, Vec<&Verdict>) =
            own.partition(|arm| !matches!(arm.call, Call::Uncertain | Call::NotAssessed));
        let confidence = decided.iter().map(|arm| arm.confidence).fold(1.0, f32::min);
        match decided.iter().map(|arm| arm.call).all_equal_value() {
            _ if decided.is_empty() || whole.call == Call::NotAssessed => whole,
            Ok(call) if undecided.is_empty() => {
                Verdict { call, confidence, is_extreme: whole.is_extreme && call == whole.call, ..whole }
            }
            Ok(call) if call.sign() != 0 => {
                Verdict { call: Call::Uncertain, confidence: undecided[0].confidence, is_extreme: false, ..whole }
            }
            _ => Verdict { call: Call::Neutral, confidence, is_extreme: false, ..whole },
        }
    }

    /// A short stretch was picked by the segmenter from many like it, so it needs more evidence than an arm, unless it
    /// only repeats what its arm says.
    fn stretch(&self, stretch: &Stretch, arms: &[Verdict], shares: Odds) -> Verdict {
        let rarity = (stretch.evidence.probes / self.sample.noise.arm_probes()).min(1.0);
        let mut prior = Odds::prior(shares.loss * rarity, shares.gain * rarity);
        let arm = self.estimates.genome.arm_of(stretch.locus).map(|arm| arms[arm]);
        match arm.map(|arm| arm.call) {
            Some(Call::Gain) => prior = prior.towards(Odds::prior(0.0, 1.0), 0.7),
            Some(Call::Loss) => prior = prior.towards(Odds::prior(1.0, 0.0), 0.7),
            _ => {}
        }
        let verdict = self.verdict(stretch.locus, Some(stretch.evidence), prior);
        if verdict.call.sign() != 0
            && arm.is_none_or(|arm| arm.call != verdict.call || verdict.is_extreme)
            && self.may_be_artefact(stretch)
        {
            return Verdict { call: Call::Uncertain, confidence: 0.5, is_extreme: false, ..verdict };
        }
        verdict
    }

    /// A few neighbouring genes can be switched together, or counted differently by another pipeline. Expression alone
    /// cannot tell that from a focal event, which is the likelier only at a known cancer gene.
    /// Among another program's segments of a dense array, a few probes are mostly outliers.
    fn may_be_artefact(&self, stretch: &Stretch) -> bool {
        if self.estimates.assay == Assay::Dna {
            let is_dense = self.sample.estimate.profile.is_none() && self.sample.noise.arm_probes() > DENSE_ARM;
            return is_dense && stretch.evidence.probes < FEWEST_DENSE_PROBES;
        }
        let has_cancer_gene =
            || genes::within(self.estimates.genome.build, stretch.locus).iter().any(|gene| gene.is_cancer_gene);
        let is_short = stretch.evidence.probes < FEWEST_FOCAL_GENES && stretch.locus.chromosome != Chromosome::Y;
        self.estimates.assay == Assay::Expression && is_short && !has_cancer_gene()
    }

    fn quality(&self, events: &[Verdict]) -> Quality {
        let Levelled { estimate, noise, baseline, stretches, lists_only_changes } = &self.sample;
        let autosomal = |locus: Locus| if locus.chromosome.is_autosome() { locus.length() as f64 } else { 0.0 };
        let altered: f64 =
            events.iter().filter(|event| event.call.sign() != 0).map(|event| autosomal(event.locus)).sum();
        let assessed: f64 = match lists_only_changes {
            true => self.estimates.genome.spans.iter().map(|span| autosomal(span.locus)).sum(),
            false => stretches.iter().map(|stretch| autosomal(stretch.locus)).sum(),
        };
        let too_poor = noise.objection();
        Quality {
            probes_used: estimate.segments.iter().fold(0, |sum, segment| segment.probes.saturating_add(sum)),
            altered_share: if altered > 0.0 { (altered / assessed) as f32 } else { 0.0 },
            assessed_bases: assessed,
            sex: self.sex.sex,
            is_too_poor: too_poor.is_some(),
            warnings: [too_poor, baseline.doubt.clone(), self.sex.mismatch.map(Into::into)]
                .into_iter()
                .flatten()
                .collect(),
        }
    }
}
