//! The views of an analysis.

use std::sync::Arc;

use super::{Analysis, CaseParameters};
use crate::base::parameters::{Group, Value};
use crate::base::{Note, Pool, Result};
use crate::model::{Assay, Cohort, Method};
use crate::present::{Block, Picker, Selection};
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
        let applies = |screen: &Screen| match screen {
            Screen::Case => true,
            Screen::Slides => self.slides.is_some(),
            Screen::Paired => self.cohorts.len() > 1,
            _ => self.has_several_samples(),
        };
        Screen::ALL.iter().copied().filter(applies).collect()
    }

    /// Which cohort the selection looks at.
    pub(super) fn side(&self, selection: &Selection) -> usize {
        if selection.get(Selection::ASSAY) == Some("dna") { self.cohorts.len() - 1 } else { 0 }
    }

    /// The cohort that the selection looks at.
    pub fn cohort(&self, selection: &Selection) -> &Cohort {
        &self.cohorts[self.side(selection)]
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
            Screen::Cohort => views::cohort::blocks(&self.scene(side), selection),
            Screen::Case => self.case_view(side, selection, pool).await,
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

    async fn case_view(&self, side: usize, selection: &Selection, pool: &Pool) -> Vec<Block> {
        let (scene, estimates) = (self.scene(side), &self.cohorts[side].estimates);
        let samples = views::case::sample_menu(&scene.cohort, selection);
        let index = scene.cohort.samples.iter().position(|sample| sample.name() == samples.value).unwrap_or(0);
        let applies = |method: &&Method| {
            estimates.method.is_some_and(|used| used != **method)
                && (estimates.assay == Assay::Expression || !method.needs_expression())
        };
        let others = Method::ALL.iter().filter(applies).map(|method| (method.name(), method.label()));
        let overlays =
            Picker::menu(selection, "overlay", "Overlay another method", [("none", "None")].into_iter().chain(others));
        let overlay = match Method::parse(&overlays.value) {
            Ok(method) => Some(self.under_method(side, method, pool).await),
            Err(_) => None,
        };
        let mut blocks =
            vec![Block::Pickers([samples].into_iter().chain(estimates.method.map(|_| overlays)).collect())];
        if let Some(Err(problem)) = &overlay {
            blocks.push(Block::Notes(vec![Note::warning("No overlay", problem.to_string())]));
        }
        blocks.extend(views::case::blocks(&scene, index, overlay.and_then(Result::ok)));
        blocks
    }
}
