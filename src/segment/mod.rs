//! Segmenters behind one interface: values along the genome go in, runs of even level come out.

mod dna;
mod fit;
mod segments;
mod sums;
pub mod tv;

use serde::{Deserialize, Serialize};

pub use dna::estimate_dna;
use fit::Measured;
pub use fit::{Fit, Run};
pub use segments::{from_curve, summarise};
pub use tv::Tv;

use crate::base::parameters::Group;
use crate::base::{Result, Settings};
use crate::model::{Method, Probes};

/// A segmenter with its parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Segmenter {
    /// Total variation, for scores with unit variance and a baseline of zero.
    Tv(Tv),
}

impl Segmenter {
    /// The segmenter that a method names, with the user's parameters.
    pub fn read(_method: Method, settings: &Settings) -> Result<Self> {
        Ok(Self::Tv(Tv::read(settings)?)) // PLACEHOLDER: every method is TV
    }

    /// Segments one sample, which has a value for each probe. Values that are not finite are missing.
    pub fn fit(&self, probes: &Probes, values: &[f32]) -> Fit {
        let measured = Measured::new(probes, values);
        measured.on_probes(match self {
            Self::Tv(tv) => measured.each_chromosome(|values| tv.segment(values)),
        })
    }
}

/// The parameters of one segmenter; none for a method that is not one.
pub fn parameters(method: Method) -> Vec<Group> {
    match method {
        Method::Tv => vec![Tv::group()],
        _ => Vec::new(),
    }
}
