//! Screening: spots that are flagged or weak, and clones whose replicates disagree.

use serde::{Deserialize, Serialize};

use super::{Channel, Preset, Recipe, Replicates, Slide};
use crate::stats::{mean, variance};

/// The paper's limit on the standard deviation of a clone's spots.
pub const UCSF_SPREAD: f64 = 0.1;
/// By chance, one triplicate in 65,000 spreads more than this many times sigma.
const SPREAD_OVER_SIGMA: f64 = 4.0;
/// The spots of an amplified or deleted clone scatter more, and may do so by this share of their level.
const SPREAD_OVER_LEVEL: f64 = 0.35;

crate::choices! {
    /// What became of a spot.
    Fate {
        /// Kept
        Kept = "kept",
        /// Empty, or without a ratio
        Empty = "empty",
        /// Flagged by image analysis, or a control
        Flagged = "flagged",
        /// Too close to its background
        Weak = "weak",
        /// Removed as local bias
        Biased = "biased",
        /// Its clone's replicates disagree
        Discordant = "discordant",
        /// The only spot left of its clone
        Single = "single",
    }
}

/// Ratios on their way through normalization.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ratios {
    /// For each spot; NaN unless it is kept.
    pub log2: Vec<f32>,
    /// What became of each spot.
    pub fates: Vec<Fate>,
}

impl Ratios {
    /// A slide's ratios without the unusable spots. A weak test signal is no fault: it may be a deletion.
    pub(super) fn screened(slide: &Slide, recipe: &Recipe) -> Self {
        let least = recipe.least_signal as f32;
        let is_weak = |spot: usize, channel: &Channel| channel.foreground[spot] < least * channel.background[spot];
        let fate = |spot: usize| match slide.log2[spot] {
            _ if slide.is_flagged[spot] => Fate::Flagged,
            _ if slide.reference.iter().chain(&slide.stain).any(|channel| is_weak(spot, channel)) => Fate::Weak,
            log2 if !log2.is_finite() => Fate::Empty,
            _ => Fate::Kept,
        };
        let fates: Vec<Fate> = (0..slide.grid.spots()).map(fate).collect();
        let kept = |(&log2, &fate): (&f32, &Fate)| if fate == Fate::Kept { log2 } else { f32::NAN };
        Self { log2: slide.log2.iter().zip(&fates).map(kept).collect(), fates }
    }

    /// The number of spots with this fate.
    pub fn count(&self, fate: Fate) -> usize {
        self.fates.iter().filter(|&&each| each == fate).count()
    }

    /// Removes a spot, unless it is gone already.
    pub(super) fn remove(&mut self, spot: usize, fate: Fate) {
        if self.fates[spot] == Fate::Kept {
            (self.log2[spot], self.fates[spot]) = (f32::NAN, fate);
        }
    }

    /// Subtracts an effect from each spot in turn, as far as there are effects.
    pub(super) fn subtract(&mut self, effects: impl IntoIterator<Item = f32>) {
        self.log2.iter_mut().zip(effects).for_each(|(value, effect)| *value -= effect);
    }

    /// Removes the clones whose spots disagree, and those that have no second spot left to confirm the first.
    pub(super) fn screen_clones(&mut self, replicates: &Replicates, recipe: &Recipe) {
        let usual_limit = UCSF_SPREAD.max(SPREAD_OVER_SIGMA * replicates.sigma(&self.log2));
        for spots in replicates.clones() {
            let values = spots.iter().map(|&spot| self.log2[spot as usize]).filter(|value| !value.is_nan());
            let limit = || usual_limit.max(SPREAD_OVER_LEVEL * mean(values.clone()).abs());
            let needs_second = match recipe.preset {
                Preset::Ucsf | Preset::Curie => true,
                Preset::Replicated => spots.len() > 1,
                Preset::Oligo => false,
            };
            let fate = match values.clone().count() {
                1 if needs_second => Fate::Single,
                2.. if variance(values.clone()).sqrt() > recipe.greatest_spread.unwrap_or_else(limit) => {
                    Fate::Discordant
                }
                _ => continue,
            };
            spots.iter().for_each(|&spot| self.remove(spot as usize, fate));
        }
    }
}
