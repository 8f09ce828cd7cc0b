//! What a sample's own genes say about its sex chromosomes.

use itertools::Itertools;

use super::Platform;
use crate::model::{Probes, SexSigns};
use crate::stats::{mean, median};

/// Genes of the Y chromosome that every tissue of a male expresses; Eif2s3y is the mouse's.
const Y_GENES: [&str; 7] = ["RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "UTY", "USP9Y", "EIF2S3Y"];

/// XIST is made only by an inactive X, and so only by cells with at least two.
pub fn is_xist(symbol: &str) -> bool {
    symbol.eq_ignore_ascii_case("XIST")
}

/// `Some(false)` up to the first level, `Some(true)` from the second, and unknown between.
fn is_on(level: f64, (off, on): (f64, f64)) -> Option<bool> {
    (level <= off || level >= on).then_some(level >= on)
}

/// The signs of each sample. Centred values show none, having lost the level of each gene.
pub fn signs(probes: &Probes, samples: &[Vec<f32>], platform: Platform) -> Vec<SexSigns> {
    let is_y_gene = |name: &String| Y_GENES.iter().any(|symbol| name.eq_ignore_ascii_case(symbol));
    let y_genes: Vec<usize> = probes.names.iter().positions(is_y_gene).collect();
    let xist = probes.names.iter().position(|name| is_xist(name));
    let signs = |values: &Vec<f32>| {
        // An array shows background where sequencing shows nothing, so its levels are set against its median gene.
        let (zero, y_limits, xist_limits) = match platform {
            Platform::Sequencing => (0.0, (1.0, 2.0), (1.0, 2.5)),
            Platform::Array => (median(values.iter().step_by(8)), (0.3, 1.0), (0.0, 1.0)),
            Platform::Centred => return SexSigns::default(),
        };
        let y_levels = y_genes.iter().map(|&gene| values[gene]).filter(|level| !level.is_nan());
        // Some probes of any array are dead, whereas stray reads give a woman a little of the strongest genes.
        let y_level = match platform {
            Platform::Array => mean(y_levels.k_largest_by(2, f32::total_cmp)),
            _ => median(y_levels),
        };
        SexSigns {
            has_y: is_on(y_level - zero, y_limits),
            has_two_x: xist.and_then(|gene| is_on(f64::from(values[gene]) - zero, xist_limits)),
        }
    };
    samples.iter().map(signs).collect()
}
