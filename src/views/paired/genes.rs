//! Where expression follows the DNA, and where it does not.

use std::sync::Arc;

use itertools::{Itertools, izip};

use super::place_hint;
use crate::paired::{ByState, Comparison};
use crate::plot::{Axis, Figure, GenomeAxis, Ink, Mark, Panel, Viewport};
use crate::present::{Cell, Link, Plot, Selection, Table};
use crate::{row, stats};

const STATES: [(Ink, &str); 3] = [(Ink::Loss, "lost"), (Ink::Text, "neutral"), (Ink::Gain, "gained")];
const BACKGROUNDS: [&str; 2] = ["without the prior", "with the prior"];
/// The densities are drawn this far to each side, in log2 units.
const SHOWN_LOG2: f64 = 3.0;

pub(super) fn state_table(comparison: &Arc<Comparison>) -> Table {
    let comparison = comparison.clone();
    let columns = ["background", "log2"].into_iter().chain(STATES.map(|(_, name)| name));
    Table::new("expression_by_state.tsv", "Expression by copy number", columns, move |emit| {
        for (by_state, background) in comparison.by_state.iter().zip(BACKGROUNDS) {
            for (lost, neutral, gained) in izip!(by_state.density(0), by_state.density(1), by_state.density(2)) {
                emit(row![background, Cell::Decimal(lost.0, 1), lost.1, neutral.1, gained.1]);
            }
        }
    })
}

/// The Expressogram paper's figure 2.
pub(super) fn by_state(comparison: &Arc<Comparison>) -> Option<Plot> {
    comparison.by_state.first()?.counts.iter().flatten().find(|&&count| count > 0)?;
    let drawn = comparison.clone();
    let figure = move |viewport: &Viewport| {
        let densities =
            drawn.by_state.iter().flat_map(|by_state| (0..STATES.len()).flat_map(|state| by_state.density(state)));
        let highest = densities.filter(|point| point.0.abs() < SHOWN_LOG2).map(|point| point.1).fold(0.1, f64::max);
        let panel = |(by_state, background): (&ByState, &str)| {
            let lines = STATES.iter().enumerate().map(|(state, &(ink, _))| Mark::line(by_state.density(state), ink));
            let area = Some(by_state.separation()).filter(|area| !area.is_nan()).map(|area| format!(": AUC {area:.3}"));
            let x = Axis::new("log2 expression less the background", -SHOWN_LOG2, SHOWN_LOG2);
            Panel::new(x, Axis::new("density", 0.0, 1.08 * highest))
                .with(lines)
                .titled(format!("{background}{}", area.unwrap_or_default()))
        };
        Figure::new(viewport)
            .row(200.0, drawn.by_state.iter().zip(BACKGROUNDS).map(panel))
            .keys(vec![Panel::key("DNA", STATES)])
    };
    let caption = "Every gene in every pair, by the call in the DNA. The background is the mean of the normals, else of \
        the cohort; the prior draws it towards other tissues. AUC is the chance that a gained gene lies above a lost one.";
    Some(Plot::new("expression_by_state", "Expression by copy number", caption, state_table(comparison), figure))
}

/// The genes that follow their DNA most closely first.
pub(super) fn table(comparison: &Arc<Comparison>) -> Table {
    let comparison = comparison.clone();
    let columns = ["gene", "chrom", "start", "end", "pairs", "correlation", "slope", "p", "q"];
    Table::new("gene_dosage.tsv", "Each gene against its DNA", columns, move |emit| {
        let known = comparison.responses.iter().enumerate().filter(|(_, response)| !response.correlation.is_nan());
        for (gene, response) in known.sorted_by(|left, right| right.1.correlation.total_cmp(&left.1.correlation)) {
            let (name, locus) =
                (comparison.genes.names.get(gene).map_or("", String::as_str), comparison.genes.loci[gene]);
            let [p, q] = [response.p, response.q].map(Cell::Probability);
            let row = row![
                name,
                locus.chromosome,
                locus.start,
                locus.end,
                response.pairs,
                response.correlation,
                response.slope,
                p,
                q
            ];
            emit(row.linked(Link::default().zoomed(comparison.rna.genome(), locus)));
        }
    })
}

/// The genes' correlations along the genome.
pub(super) fn correlations(comparison: &Arc<Comparison>) -> Option<Plot> {
    let median = stats::median(comparison.responses.iter().map(|response| response.correlation));
    let (drawn, pointed) = (comparison.clone(), comparison.clone());
    let figure = move |viewport: &Viewport| {
        let axis = GenomeAxis::new(drawn.rna.genome(), viewport);
        let visible = axis
            .visible()
            .flat_map(|locus| drawn.genes.within(locus))
            .filter(|&gene| !drawn.responses[gene].correlation.is_nan());
        let (significant, others): (Vec<_>, Vec<_>) = visible.partition(|&gene| drawn.responses[gene].q < 0.05);
        let radius = if significant.len() + others.len() > 2000 { 1.0 } else { 2.0 };
        let kinds = [(Ink::Muted, "not significant"), (Ink::Series(0), "q < 0.05")];
        let dots = izip!([others, significant], kinds).map(|(genes, (ink, _))| Mark::Points {
            at: genes.into_iter().map(|gene| point(&drawn, gene)).collect(),
            radius,
            ink,
            opacity: 0.5,
        });
        let panel = axis.panel(Axis::new("correlation", -1.0, 1.0)).with(dots).keyed(kinds);
        Figure::new(viewport).row(200.0, [panel]).row(14.0, [axis.ideogram()])
    };
    let place = place_hint(comparison);
    let hint = move |pointer: crate::present::Pointer| {
        let mut hint = place(pointer)?;
        let gene = pointer
            .nearest((0..pointed.responses.len()).map(|gene| point(&pointed, gene)))
            .filter(|_| pointer.panel == 0);
        hint.lines.extend(gene.and_then(|gene| {
            Some(format!("{}: r = {:.2}", pointed.genes.names.get(gene)?, pointed.responses[gene].correlation))
        }));
        Some(hint)
    };
    let caption = format!(
        "Each dot is a gene: the correlation, over the pairs, of its expression with its DNA log2 ratio (median \
         {median:.2}). It can be high only where the DNA varies."
    );
    (!median.is_nan())
        .then(|| Plot::new("gene_dosage", "Dosage correlation", caption, table(comparison), figure).hinted(hint))
}

fn point(comparison: &Comparison, gene: usize) -> (f64, f64) {
    (comparison.rna.genome().position(comparison.genes.loci[gene]), comparison.responses[gene].correlation)
}

pub(super) fn discordance_table(comparison: &Arc<Comparison>) -> Table {
    let comparison = comparison.clone();
    let columns = ["sample", "chrom", "start", "end", "band", "call", "rna_log2", "dna_log2", "samples_alike"];
    Table::new("expression_only.tsv", "Events in expression only", columns, move |emit| {
        let genome = comparison.rna.genome();
        for each in &comparison.discordances {
            let (name, locus, call) =
                (comparison.rna.samples[each.sample].name(), each.event.locus, each.event.call.name());
            let row = row![
                name,
                locus.chromosome,
                locus.start,
                locus.end,
                genome.band_name(locus),
                call,
                each.event.log2,
                each.dna_log2,
                each.samples_alike
            ];
            emit(row.linked(Link::pick(Selection::SAMPLE, name).zoomed(genome, locus)));
        }
    })
}

/// How many samples have an event in expression only, along the genome.
pub(super) fn discordances(comparison: &Arc<Comparison>) -> Plot {
    let drawn = comparison.clone();
    let figure = move |viewport: &Viewport| {
        let axis = GenomeAxis::new(drawn.rna.genome(), viewport);
        let counts = [1, -1].map(|sign| {
            let mut counts = vec![0.0; axis.columns];
            for each in drawn.discordances.iter().filter(|each| each.event.call.sign() == sign) {
                counts[axis.columns_of(each.event.locus)].iter_mut().for_each(|count| *count += f64::from(sign));
            }
            counts
        });
        let most = counts.iter().flatten().map(|count| count.abs()).fold(2.0, f64::max);
        let ticks = [-most, 0.0, most].map(|count| (count, count.abs().to_string()));
        let kinds = [(Ink::Gain, "higher"), (Ink::Loss, "lower")];
        let bars = izip!(counts, kinds).map(|(counts, (ink, _))| axis.bars(counts, ink));
        let panel = axis
            .panel(Axis::new("samples", -1.1 * most, 1.1 * most).labelled(ticks))
            .with([axis.level(0.0, Ink::Grid)]);
        Figure::new(viewport).row(130.0, [panel.with(bars).keyed(kinds)]).row(14.0, [axis.ideogram()])
    };
    let caption = "Gains and losses called from expression where the sample's DNA shows none: regional silencing or \
        activation, another part of the tumour, or an error of the method.";
    Plot::new("expression_only", "In expression only", caption, discordance_table(comparison), figure)
        .hinted(place_hint(comparison))
}
