use serde::{Deserialize, Serialize};

/// Why a test has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[allow(missing_docs)]
pub enum Obstacle {
    #[error("Too few events: {found}, where {needed} are needed.")]
    TooFewEvents { found: usize, needed: usize },
    #[error("Too few cases with values to compare.")]
    TooFewCases,
    #[error("Too few cases with it, or without it, to compare.")]
    TooFewCarriers,
    #[error("Constant: one of the things compared is the same in all the cases tested.")]
    Constant,
    #[error("One covariate repeats the others, so their effects cannot be told apart.")]
    Collinear,
    #[error("Separation: one side has no events, or all of them first, so the hazard ratio has no finite estimate.")]
    Separation,
}

/// Whether the values that are not missing differ.
pub(super) fn varies(values: impl IntoIterator<Item = f64>) -> bool {
    let mut known = values.into_iter().filter(|value| !value.is_nan());
    known.next().is_some_and(|first| known.any(|value| value != first))
}
