use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Numbers that pass between web workers as one block of bytes, many times faster than one by one.
#[derive(Clone, Debug, Default)]
pub struct Packed(pub Vec<f32>);

impl AsRef<[f32]> for Packed {
    fn as_ref(&self) -> &[f32] {
        &self.0
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(&self.0))
    }
}

impl<'de> Deserialize<'de> for Packed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (numbers, _) = <&[u8]>::deserialize(deserializer)?.as_chunks();
        Ok(Self(numbers.iter().map(|&bytes| f32::from_ne_bytes(bytes)).collect()))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_come_back() {
        let bytes = postcard::to_stdvec(&(1u8, super::Packed(vec![0.25, -3.0]))).unwrap();
        assert_eq!(postcard::from_bytes::<(u8, super::Packed)>(&bytes).unwrap().1.0, [0.25, -3.0]);
    }
}
