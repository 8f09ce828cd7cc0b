//! Numbers that pass between web workers as one block of bytes, many times faster than one by one. A field can be
//! marked `#[serde(with = "crate::base::packed")]`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Numbers that are not a field of anything.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Packed(#[serde(with = "self")] pub Vec<f32>);

/// Writes the numbers' bytes.
pub fn serialize<S: Serializer>(numbers: &[f32], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(numbers))
}

/// Reads them back.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f32>, D::Error> {
    let (numbers, _) = <&[u8]>::deserialize(deserializer)?.as_chunks();
    Ok(numbers.iter().map(|&bytes| f32::from_ne_bytes(bytes)).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_come_back() {
        let bytes = postcard::to_stdvec(&(1u8, super::Packed(vec![0.25, -3.0]))).unwrap();
        assert_eq!(postcard::from_bytes::<(u8, super::Packed)>(&bytes).unwrap().1.0, [0.25, -3.0]);
    }
}
