//! Each sample's RNA against its own DNA and against the best of the others.

use std::sync::Arc;

use itertools::Itertools;

use crate::paired::{Comparison, Identity, Pair};
use crate::plot::{Axis, Figure, Ink, Mark, Panel, Viewport};
use crate::present::{Hint, Link, Plot, Pointer, Selection, Table};
use crate::row;

const KINDS: [(Identity, Ink, &str); 3] = [
    (Identity::Own, Ink::Series(0), "own DNA fits best"),
    (Identity::Unclear, Ink::Muted, "unclear"),
    (Identity::Other, Ink::Caution, "other DNA fits clearly better"),
];

fn rival<'a>(comparison: &'a Comparison, pair: &Pair) -> (&'a str, f64) {
    pair.rival.map_or(("", f64::NAN), |(index, correlation)| (comparison.dna.samples[index].name(), correlation))
}

/// The doubtful pairs first.
pub(super) fn table(comparison: &Arc<Comparison>) -> Table {
    let comparison = comparison.clone();
    let columns = ["sample", "dna_sample", "match", "correlation", "best_other", "best_other_correlation"];
    Table::new("rna_dna_matches.tsv", "Matches", columns, move |emit| {
        for pair in comparison.pairs.iter().sorted_by_key(|pair| std::cmp::Reverse(pair.identity as u8)) {
            let (name, (other, correlation)) = (comparison.rna.samples[pair.rna].name(), rival(&comparison, pair));
            let row = row![
                name,
                comparison.dna.samples[pair.dna].name(),
                pair.identity.name(),
                pair.correlation,
                other,
                correlation
            ];
            emit(row.linked(Link::pick(Selection::SAMPLE, name)));
        }
    })
}

fn point(pair: &Pair) -> (f64, f64) {
    (pair.correlation, pair.rival.map_or(0.0, |rival| rival.1))
}

pub(super) fn plot(comparison: &Arc<Comparison>) -> Plot {
    let (drawn, pointed) = (comparison.clone(), comparison.clone());
    let figure = move |viewport: &Viewport| {
        let x = Axis::around(
            "correlation with its own DNA",
            drawn.pairs.iter().map(|pair| point(pair).0).chain([0.0, 1.0]),
        );
        let y = Axis::around("with the best other DNA", drawn.pairs.iter().map(|pair| point(pair).1).chain([0.0, 1.0]));
        let of_kind = |identity| drawn.pairs.iter().filter(move |pair| pair.identity == identity);
        let dots = KINDS.map(|(identity, ink, _)| Mark::points(of_kind(identity).map(point), ink));
        let names = of_kind(Identity::Other).map(|pair| {
            Mark::label((point(pair).0, point(pair).1 - 0.05), drawn.rna.samples[pair.rna].name(), Ink::Text)
        });
        let panel = Panel::new(x, y).with([Mark::guide((-1.0, -1.0), (1.0, 1.0), Ink::Muted)]).with(dots).with(names);
        Figure::new(viewport).row(260.0, [panel.keyed(KINDS.map(|(_, ink, text)| (ink, text)))])
    };
    let hint = move |pointer: Pointer| {
        let pair = &pointed.pairs[pointer.nearest(pointed.pairs.iter().map(point))?];
        let (name, (other, correlation)) = (pointed.rna.samples[pair.rna].name(), rival(&pointed, pair));
        let lines =
            vec![name.into(), format!("Own DNA: {:.2}", pair.correlation), format!("{other}: {correlation:.2}")];
        Some(Hint { lines, link: Some(Link::pick(Selection::SAMPLE, name)) })
    };
    let caption =
        "Each dot is one sample's RNA. Above the dashed line, another sample's DNA fits it better than its own.";
    Plot::new("rna_dna_matches", "RNA against all DNA", caption, table(comparison), figure).hinted(hint)
}
