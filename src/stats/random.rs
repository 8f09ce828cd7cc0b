use rand::RngExt;

/// The generator behind everything random; it gives the same numbers on every target.
pub type Random = rand_pcg::Pcg32;

/// One of many independent streams from a seed, so that each sample can have its own.
pub fn random_for(seed: u64, stream: u64) -> Random {
    rand::SeedableRng::seed_from_u64(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(stream))
}

/// A draw from the standard normal distribution.
pub fn standard_normal(random: &mut Random) -> f64 {
    random.sample(rand_distr::StandardNormal)
}
