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
    const TOP_STEP: u8 = 254;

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
        let steps = (0..=Self::TOP_STEP).map(|step| ink(f32::from(step) / f32::from(Self::TOP_STEP)));
        let mut raster = Self { columns, cells: Vec::new(), palette: steps.chain([Ink::Missing]).collect() };
        raster.extend(values, range);
        raster
    }

    /// Adds more values to a graded raster.
    pub fn extend(&mut self, values: impl IntoIterator<Item = f32>, range: (f32, f32)) {
        // Adding 2^23 leaves the rounded step in the low bits, which vectorises where a checked cast does not.
        const ROUNDER: f32 = 8_388_608.0;
        let top = f32::from(Self::TOP_STEP);
        let factor = top / (range.1 - range.0);
        let step = |value: f32| if value.is_nan() { top + 1.0 } else { ((value - range.0) * factor).clamp(0.0, top) };
        self.cells.extend(values.into_iter().map(|value| (step(value) + ROUNDER).to_bits() as u8));
    }
}
