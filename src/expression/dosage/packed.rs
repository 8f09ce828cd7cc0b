//! For `#[serde(with)]`: a field of numbers passes between web workers as [`Packed`].

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::Packed;

pub fn serialize<S: Serializer>(numbers: &[f32], serializer: S) -> Result<S::Ok, S::Error> {
    Packed(numbers.to_vec()).serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f32>, D::Error> {
    Ok(Packed::deserialize(deserializer)?.0)
}
