//! The lessons' usual figure: values along simulated chromosomes, with what a method made of them and the truth.

use std::rc::Rc;
use std::sync::Arc;

use itertools::{Itertools, izip};

use super::TRUTH;
use crate::genome::{Build, Genome};
use crate::model::Probes;
use crate::plot::{Axis, Figure, Ink, Mark, Panel};
use crate::present::{Block, Cell, Plot, Row, Table};
use crate::row;
use crate::stats::mean;

const HEIGHT: f64 = 170.0;
const MEGABASE: f64 = 1e6;

/// One panel. `name` heads its columns in the figure's numbers.
pub(super) struct Track {
    pub name: &'static str,
    pub title: String,
    pub points: Vec<f32>,
    /// The method's estimate; empty if the panel has none.
    pub estimate: Vec<f32>,
}

/// Panels with one pair of axes.
pub(super) struct Tracks {
    pub probes: Arc<Probes>,
    pub y: Axis,
    /// `None` while it is hidden.
    pub truth: Option<Vec<f32>>,
    pub panels: Vec<Track>,
}

/// The root mean square of the differences.
pub(super) fn distance(estimate: &[f32], truth: &[f32]) -> f64 {
    mean(izip!(estimate, truth).map(|(estimate, truth)| (estimate - truth) * (estimate - truth))).sqrt()
}

impl Tracks {
    pub fn plot(self, name: &str, title: &str, caption: &str) -> Block {
        let tracks = Rc::new(self);
        let numbers = tracks.clone().numbers(name, title);
        Block::Plot(Plot::new(name, title, caption, numbers, move |viewport| {
            tracks.panels().fold(Figure::new(viewport), |figure, panel| figure.row(HEIGHT, [panel]))
        }))
    }

    fn columns(&self) -> impl Iterator<Item = (String, &Vec<f32>)> {
        let estimates = self.panels.iter().flat_map(|track| {
            [(track.name.to_owned(), &track.points), (format!("{}_estimate", track.name), &track.estimate)]
        });
        let truth = self.truth.iter().map(|truth| ("truth".to_owned(), truth));
        truth.chain(estimates).filter(|(_, values)| !values.is_empty())
    }

    fn numbers(self: Rc<Self>, name: &str, title: &str) -> Table {
        let header = ["chrom".into(), "position".into()].into_iter().chain(self.columns().map(|(name, _)| name));
        Table::new(format!("{name}.tsv"), title, header.collect_vec(), move |emit| {
            for (probe, locus) in self.probes.loci.iter().enumerate() {
                let values = self.columns().map(|(_, values)| Cell::from(values[probe]));
                emit(Row::new(row![locus.chromosome, locus.middle()].cells.into_iter().chain(values).collect()));
            }
        })
    }

    fn panels(&self) -> impl Iterator<Item = Panel> {
        let genome = Genome::new(Build::Other, self.probes.loci.iter().copied(), &[]);
        let places = self.probes.loci.iter().map(|&locus| genome.position(locus) / MEGABASE).collect_vec();
        let (end, (bottom, top)) = (genome.length() as f64 / MEGABASE + 1.0, self.y.range);
        let names =
            genome.spans.iter().map(|span| (genome.position(span.locus) / MEGABASE, span.locus.chromosome.to_string()));
        let x = match genome.spans.len() {
            1 => Axis::new("Position (Mb)", 0.0, end),
            _ => Axis::new("Chromosome", 0.0, end).labelled(names),
        };
        let borders = genome.spans[1..].iter().map(|span| span.offset as f64 / MEGABASE);
        let borders = borders.flat_map(|at| [(at, bottom), (at, top), (f64::NAN, 0.0)]).collect();
        let borders = Mark::Line { through: borders, width: 1.0, ink: Ink::Shade(0.25), is_dashed: false };
        self.panels.iter().enumerate().map(move |(index, track)| {
            let point = |probe: usize, values: &[f32]| (places[probe], f64::from(values[probe]));
            let line = |values: &[f32]| {
                let on = |(_, probes): (_, std::ops::Range<usize>)| {
                    probes.map(|probe| point(probe, values)).chain([(f64::NAN, 0.0)])
                };
                self.probes.chromosomes().flat_map(on).collect_vec()
            };
            let at = (0..track.points.len()).map(|probe| point(probe, &track.points)).collect_vec();
            let radius = if at.len() > 400 { 1.5 } else { 2.5 };
            let mut marks = vec![borders.clone(), Mark::Points { at, radius, ink: Ink::Muted, opacity: 0.55 }];
            let mut key = Vec::new();
            if let Some(truth) = &self.truth {
                marks.push(Mark::Line { through: line(truth), width: 4.0, ink: TRUTH, is_dashed: false });
                key.push((TRUTH, "Truth"));
            }
            if !track.estimate.is_empty() {
                marks.push(Mark::line(line(&track.estimate), Ink::Text));
                key.push((Ink::Text, "Estimate"));
            }
            let x = if index + 1 == self.panels.len() { x.clone() } else { Axis::hidden(0.0, end) };
            Panel::new(x, self.y.clone()).titled(&track.title).keyed(key).with(marks)
        })
    }
}
