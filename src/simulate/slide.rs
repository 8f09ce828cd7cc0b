//! A simulated BAC array with known gains, losses and spatial effects.

use std::fmt::Write as _;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::genome::{Build, Chromosome, Genome, Locus};
use crate::model::Probes;
use crate::spatial::{Channel, Grid, Slide};
use crate::stats::{random_for, standard_normal};

/// The build that the clones lie on.
pub const BUILD: Build = Build::Hg19;
/// The tumour's gains and losses, as chromosome, first and last megabase, and log2 ratio.
const EVENTS: [(u8, u32, u32, f64); 7] = [
    (3, 0, 91, -0.45),
    (7, 0, 160, 0.35),
    (8, 46, 147, 0.5),
    (9, 0, 36, -0.6),
    (11, 67, 72, 1.8),
    (13, 40, 75, -0.5),
    (20, 28, 64, 0.45),
];
const BLOCK: Grid = Grid { columns: 21, rows: 22 };
const REPLICATES: usize = 3;
const EMPTY_SHARE: f64 = 0.02;

/// An oval area whose spots are all shifted.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    /// Its middle, as shares of the slide's width and height.
    pub centre: [f64; 2],
    /// Its half-width and half-height, likewise.
    pub radii: [f64; 2],
    /// What it adds to the log2 ratio.
    pub shift: f64,
}

/// What goes into a slide. The default is the demo's.
#[derive(Clone, Debug)]
pub struct Design {
    /// Picks the noise and the order of printing.
    pub seed: u64,
    /// The number of blocks across and down.
    pub blocks: Grid,
    /// The standard deviation of a spot's log2 ratio.
    pub noise: f64,
    /// The rise in log2 ratio from one corner to the opposite one.
    pub gradient: f64,
    /// The areas of local bias.
    pub patches: Vec<Patch>,
    /// Whether a clone's spots lie side by side, as at UCSF, rather than scattered, as at the Institut Curie.
    pub has_adjacent_replicates: bool,
}

impl Default for Design {
    fn default() -> Self {
        let patches = vec![Patch { centre: [0.78, 0.2], radii: [0.15, 0.11], shift: 0.6 }];
        let blocks = Grid { columns: 4, rows: 4 };
        Self { seed: 1, blocks, noise: 0.07, gradient: 0.15, patches, has_adjacent_replicates: true }
    }
}

/// A slide with its truth.
pub struct Simulated {
    /// The spots.
    pub slide: Slide,
    /// Whether each lies in a patch.
    pub is_biased: Vec<bool>,
}

/// The true log2 ratio at a locus.
pub fn true_log2(locus: Locus) -> f64 {
    let holds = |&&(number, first, last, _): &&(u8, u32, u32, f64)| {
        Locus::new(Chromosome::Numbered(number), first * 1_000_000, last * 1_000_000).holds(locus)
    };
    EVENTS.iter().find(holds).map_or(0.0, |event| event.3)
}

/// Clones spread evenly over the autosomes' arms and X, with one at the very end of each chromosome.
fn clones(count: usize) -> Probes {
    const LENGTH: u32 = 150_000;
    let arms: Vec<Locus> =
        Genome::of(BUILD).arms.iter().map(|arm| arm.locus).filter(|arm| arm.chromosome != Chromosome::Y).collect();
    let total: u64 = arms.iter().map(|arm| arm.length()).sum();
    let (mut loci, mut covered) = (Vec::new(), 0);
    for arm in arms {
        covered += arm.length();
        let on_arm = (covered * count as u64 / total) as u32 - loci.len() as u32;
        let step = (arm.end - arm.start) / on_arm.max(1);
        let ends = (0..on_arm).rev().map(|index| arm.end - index * step);
        loci.extend(ends.map(|end| Locus::new(arm.chromosome, end - LENGTH.min(step) + 1, end)));
    }
    Probes { names: (1..=loci.len()).map(|number| format!("SIM-{number}")).collect(), loci }
}

impl Design {
    /// Prints and scans a slide.
    pub fn simulate(&self) -> Simulated {
        let grid = Grid { columns: self.blocks.columns * BLOCK.columns, rows: self.blocks.rows * BLOCK.rows };
        let (mut random, clones) = (random_for(self.seed, 0), clones(grid.spots() / REPLICATES));
        let mut printed: Vec<u32> = (0..clones.loci.len() as u32).collect();
        printed.shuffle(&mut random);
        let mut printed: Vec<u32> = printed.into_iter().flat_map(|clone| [clone; REPLICATES]).collect();
        if !self.has_adjacent_replicates {
            printed.shuffle(&mut random);
        }
        let mut normal = |deviation: f64| deviation * standard_normal(&mut random);
        // A clone's own brightness and offset are the same in all its spots.
        let traits: Vec<[f64; 2]> = clones.loci.iter().map(|_| [normal(0.35), normal(self.noise / 2.0)]).collect();

        let (mut test, mut reference, mut is_biased) = (Channel::default(), Channel::default(), Vec::new());
        for ((column, row), &clone) in grid.places().zip(&printed) {
            let at = [column as f64 / grid.columns as f64, row as f64 / grid.rows as f64];
            let reach = |patch: &Patch| [0, 1].map(|axis| (at[axis] - patch.centre[axis]) / patch.radii[axis]);
            let patch =
                self.patches.iter().find(|patch| reach(patch).iter().map(|part| part * part).sum::<f64>() < 1.0);
            let [brightness, offset] = traits[clone as usize];
            let spatial = self.gradient * (0.7 * at[0] + 0.3 * at[1] - 0.5) + patch.map_or(0.0, |patch| patch.shift);
            let is_printed = !random.random_bool(EMPTY_SHARE);
            let mut normal = |deviation: f64| deviation * standard_normal(&mut random);
            let log2 = true_log2(clones.loci[clone as usize]) + offset + spatial + normal(self.noise);
            let signal = if is_printed { libm::exp2(11.0 + brightness + normal(0.15)) } else { 10.0 };
            let haze = if patch.is_some() { 1.6 } else { 0.0 };
            for (channel, signal, haze) in
                [(&mut test, signal * libm::exp2(log2), haze / 3.0), (&mut reference, signal, haze)]
            {
                let background = libm::exp2(7.5 + haze + normal(0.1)).round();
                channel.foreground.push((background + signal).round() as f32);
                channel.background.push(background as f32);
            }
            is_biased.push(patch.is_some());
        }
        let slide = Slide {
            name: "simulated_slide".into(),
            grid,
            block: BLOCK,
            log2: (0..grid.spots()).map(|spot| libm::log2f(test.net(spot) / reference.net(spot))).collect(),
            is_flagged: vec![false; grid.spots()],
            clones: Arc::new(clones),
            clone_of: printed.into_iter().map(Some).collect(),
            test: Some(test),
            reference: Some(reference),
            ..Slide::default()
        };
        Simulated { slide, is_biased }
    }
}

impl Simulated {
    /// The slide as a table with the columns of SPOT.
    pub fn table(&self) -> String {
        let Slide { grid, block, clones, clone_of, test, reference, log2, .. } = &self.slide;
        let mut text = format!(
            "# Simulated; positions are on {BUILD}\nArr-colx\tArr-rowy\tSpot-colx\tSpot-rowy\tClone\tChromosome\tStart\tEnd\t\
             Log2Rat\tTestFore\tTestBack\tRefFore\tRefBack\n"
        );
        for (spot, (column, row)) in grid.places().enumerate() {
            let clone = clone_of[spot].unwrap_or(0) as usize;
            let (name, Locus { chromosome, start, end }) = (&clones.names[clone], clones.loci[clone]);
            for place in [column / block.columns, row / block.rows, column % block.columns, row % block.rows] {
                let _ = write!(text, "{}\t", place + 1);
            }
            let _ = write!(text, "{name}\t{chromosome}\t{start}\t{end}\t{:.4}", log2[spot]);
            for channel in test.iter().chain(reference) {
                let _ = write!(text, "\t{}\t{}", channel.foreground[spot], channel.background[spot]);
            }
            text.push('\n');
        }
        text
    }
}

/// The demo, as the `(name, content)` of files that a user could drop.
pub fn demo_files() -> Vec<(String, Vec<u8>)> {
    let simulated = Design::default().simulate();
    vec![(format!("{}.tsv", simulated.slide.name), simulated.table().into_bytes())]
}
