use super::{Figure, Frame, Theme};

/// A raster at device resolution. plotters has no fast bitmap path, so each target paints these before [`draw`](super::draw).
pub struct Picture {
    /// The left and top edge, in device pixels.
    pub origin: (u32, u32),
    /// The width and height, in device pixels.
    pub size: (u32, u32),
    /// Red, green, blue and opacity, row by row.
    pub pixels: Vec<[u8; 4]>,
}

/// The rasters of a figure, at `scale` device pixels to the CSS pixel.
pub fn pictures(figure: &Figure, theme: Theme, scale: f64) -> impl Iterator<Item = Picture> {
    figure.panels.iter().filter_map(move |panel| {
        let raster =
            panel.raster.as_ref().filter(|raster| raster.columns > 0 && raster.cells.len() >= raster.columns)?;
        let Frame { left, top, width, height } = panel.frame;
        let [left, top, width, height] = [left, top, width, height].map(|length| (length * scale).round() as usize);
        let mut palette = [[0; 4]; 256];
        for (colour, ink) in palette.iter_mut().zip(&raster.palette) {
            let [red, green, blue] = ink.rgb(theme);
            *colour = [red, green, blue, u8::MAX];
        }
        let rows = raster.cells.len() / raster.columns;
        let nearest =
            |pixel: usize, cells: usize, pixels: usize| (pixel as u64 * cells as u64 / pixels as u64) as usize;
        let columns: Vec<usize> = (0..width).map(|pixel| nearest(pixel, raster.columns, width)).collect();
        let mut pixels = Vec::with_capacity(width * height);
        for line in 0..height {
            let row = nearest(line, rows, height);
            if line > 0 && row == nearest(line - 1, rows, height) {
                pixels.extend_from_within(pixels.len() - width..);
            } else {
                let cells = &raster.cells[row * raster.columns..];
                pixels.extend(columns.iter().map(|&column| palette[usize::from(cells[column])]));
            }
        }
        Some(Picture { origin: (left as u32, top as u32), size: (width as u32, height as u32), pixels })
    })
}
