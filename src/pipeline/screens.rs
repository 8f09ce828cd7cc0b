//! The views of an analysis.

use std::sync::Arc;

use super::{Analysis, CaseParameters};
use crate::base::parameters::Group;
use crate::base::{Pool, Result};
use crate::present::{Block, Selection};
use crate::views::{self, cohort::Scene};
use crate::{clinical, paired, patterns, recurrence, spatial};

crate::choices! {
    /// A view of the results: a tab in the page.
    Screen {
        /// Cohort
        Cohort = "cohort",
        /// Case
        Case = "case",
        /// Slides
        Slides = "slides",
        /// GISTIC
        Gistic = "gistic",
        /// Minimal regions
        Regions = "regions",
        /// Patterns
        Patterns = "patterns",
        /// Associations
        Associations = "associations",
        /// RNA and DNA
        Paired = "paired",
    }
}

impl Screen {
    /// The parameters that bear on this view alone.
    pub fn parameters(self) -> Vec<Group> {
        match self {
            Self::Cohort | Self::Case => Vec::new(),
            Self::Slides => spatial::parameters(),
            Self::Gistic => recurrence::gistic_parameters(),
            Self::Regions => recurrence::region_parameters(),
            Self::Patterns => patterns::parameters(),
            Self::Associations => clinical::parameters(),
            Self::Paired => paired::parameters(),
        }
    }
}

impl Analysis {
    /// The views that apply to this input.
    pub fn screens(&self) -> Vec<Screen> {
        let has_several = self.cohorts.iter().any(|cohort| cohort.samples.len() > 1);
        let applies = |screen: &Screen| match screen {
            Screen::Case => true,
            Screen::Slides => self.slides.is_some(),
            Screen::Paired => self.cohorts.len() > 1,
            _ => has_several,
        };
        Screen::ALL.iter().copied().filter(applies).collect()
    }

    /// Which cohort the selection looks at.
    pub(super) fn side(&self, selection: &Selection) -> usize {
        if selection.get(Selection::ASSAY) == Some("dna") { self.cohorts.len() - 1 } else { 0 }
    }

    pub(super) fn scene(&self, side: usize) -> Arc<Scene> {
        Arc::new(Scene {
            cohort: self.cohorts[side].value.clone(),
            review: self.job.review.clone(),
            tracks: self.inputs.tracks.clone(),
            purities: CaseParameters::read(&self.job.settings).unwrap_or_default().purity,
            settings: self.job.settings.clone(),
        })
    }

    /// A view, after running the steps that it needs. A refusal says why they do not apply.
    pub async fn view(&self, screen: Screen, selection: &Selection, pool: &Pool) -> Result<Vec<Block>> {
        let side = self.side(selection);
        Ok(match screen {
            Screen::Cohort | Screen::Case => Vec::new(),
            Screen::Slides => {
                let dna = &self.cohorts[self.cohorts.len() - 1];
                self.slides.iter().flat_map(|slides| views::spatial::blocks(slides, dna, selection)).collect()
            }
            Screen::Gistic => views::recurrence::gistic_blocks(&self.gistic(side, pool).await?.value, selection),
            Screen::Regions => views::recurrence::region_blocks(&self.regions(side, pool).await?.value, selection),
            Screen::Patterns => views::patterns::blocks(&self.patterns(side, pool).await?.value, selection),
            Screen::Associations => views::clinical::blocks(&self.associations(side, pool).await?.value, selection),
            Screen::Paired => {
                let comparison = self.comparison(pool).await?;
                let (rna, dna) = (self.gistic(0, pool).await.ok(), self.gistic(1, pool).await.ok());
                views::paired::blocks(&comparison, rna.as_deref(), dna.as_deref(), selection)
            }
        })
    }
}
