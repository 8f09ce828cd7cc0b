use serde::{Deserialize, Serialize};

use super::Ink;

/// Which part of a label sits at its point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// Something drawn in a panel. Positions are data coordinates and are clipped to the panel; sizes are CSS pixels.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Mark {
    /// Filled dots.
    Points { at: Vec<(f64, f64)>, radius: f64, ink: Ink, opacity: f64 },
    /// A line through points; one with a NaN breaks it.
    Line { through: Vec<(f64, f64)>, width: f64, ink: Ink, is_dashed: bool },
    /// Filled rectangles `[x0, y0, x1, y1]`, each at least a pixel wide and high.
    Boxes { corners: Vec<[f64; 4]>, ink: Ink, opacity: f64 },
    /// Text, centred vertically on its point. It is left out if it would cover an earlier label.
    Label { at: (f64, f64), text: String, align: Align, ink: Ink },
}

impl Mark {
    /// Dots of the usual size.
    pub fn points(at: impl IntoIterator<Item = (f64, f64)>, ink: Ink) -> Self {
        Self::Points { at: at.into_iter().collect(), radius: 3.0, ink, opacity: 0.8 }
    }

    /// A solid line of the usual width.
    pub fn line(through: impl IntoIterator<Item = (f64, f64)>, ink: Ink) -> Self {
        Self::Line { through: through.into_iter().collect(), width: 2.0, ink, is_dashed: false }
    }

    /// A thin dashed line, for thresholds and the like.
    pub fn guide(from: (f64, f64), to: (f64, f64), ink: Ink) -> Self {
        Self::Line { through: vec![from, to], width: 1.0, ink, is_dashed: true }
    }

    /// Opaque rectangles.
    pub fn boxes(corners: impl IntoIterator<Item = [f64; 4]>, ink: Ink) -> Self {
        Self::Boxes { corners: corners.into_iter().collect(), ink, opacity: 1.0 }
    }

    /// Centred text.
    pub fn label(at: (f64, f64), text: impl Into<String>, ink: Ink) -> Self {
        Self::Label { at, text: text.into(), align: Align::Centre, ink }
    }
}

/// A grid of coloured cells that fills its panel, under the marks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Raster {
    /// The number of cells in a row.
    pub columns: usize,
    /// Indices into the palette, row by row from the top.
    #[serde(with = "serde_bytes")]
    pub cells: Vec<u8>,
    /// At most 256 colours.
    pub palette: Vec<Ink>,
}

impl Raster {
    const STEPS: u8 = 127;

    /// Values from `-limit` (blue) to `limit` (red), row by row; NaN is grey.
    pub fn diverging(columns: usize, values: impl IntoIterator<Item = f32>, limit: f32) -> Self {
        Self::graded(columns, values, (-limit, limit), |share| Ink::Diverging(2.0 * share - 1.0))
    }

    /// Values over a range, coloured by their place in it from 0 to 1; NaN is grey.
    pub fn graded(
        columns: usize,
        values: impl IntoIterator<Item = f32>,
        range: (f32, f32),
        ink: fn(f32) -> Ink,
    ) -> Self {
        let top = f32::from(2 * Self::STEPS);
        let factor = top / (range.1 - range.0);
        let cell =
            |value: f32| if value.is_nan() { u8::MAX } else { ((value - range.0) * factor + 0.5).min(top) as u8 };
        let palette = (0..=2 * Self::STEPS).map(|step| ink(f32::from(step) / top)).chain([Ink::Missing]).collect();
        Self { columns, cells: values.into_iter().map(cell).collect(), palette }
    }
}
