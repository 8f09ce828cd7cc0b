//! Tables with a row for each gene or probe and a column for each sample: expression, DNA ratios and calls.

use std::sync::Arc;

use super::choice::{Choice, choose_columns, unread_columns};
use super::orientation::{has_samples_in_rows, transpose};
use super::values::Values;
use super::{Features, Grid, scale, sharing};
use crate::base::words::{counted, listed};
use crate::base::{Note, Problem, Result};
use crate::formats::coordinates::Placed;
use crate::formats::document::{Content, Part};
use crate::formats::layout::{self, Layout};
use crate::formats::names::{distinct, sample_name};
use crate::formats::parameters::{Hints, Orientation};
use crate::formats::table::{Reading, Record, Table, is_missing};
use crate::formats::{Kind, limits};
use crate::model::{DnaSample, ExpressionMatrix};

/// CNVkit writes about -20 for a bin without reads.
const CNVKIT_NO_READS: f64 = -15.0;

/// Values by row id. Those of DNA still need their rows placed.
pub struct Matrix {
    pub data: Arc<ExpressionMatrix>,
    pub kind: Kind,
}

/// The expression of one sample.
pub struct Quantities {
    /// Its name, unless its file names it.
    pub sample: Option<String>,
    pub ids: Arc<Vec<Vec<String>>>,
    pub values: Vec<f32>,
    /// The heading of the values' column.
    pub measure: String,
    pub platform: Option<String>,
}

/// What a format says about its matrix beyond the table itself.
#[derive(Default)]
pub struct Shape {
    /// The rows under the header that describe the samples.
    pub described_rows: usize,
    pub platform: Option<String>,
    /// The name of the only sample.
    pub sample: Option<String>,
}

/// Reads the matrix, with any positions and facts about samples that it holds.
pub fn read(table: &mut Table, layout: &Layout, shape: &Shape, hints: &Hints) -> Result<Vec<Part>> {
    let file = table.file.clone();
    let choice = choose_columns(table, layout, hints)?;
    let heading = table.header[choice.columns[0]].clone();
    let is_named_by_file = choice.names == [None];
    let names = choice.names.iter().map(|name| name.clone().unwrap_or_else(|| sample_name(&file).into()));
    let mut notes = Vec::from_iter(unread_columns(table, layout, &choice));
    let samples = distinct(names.collect(), &file, &mut notes);
    let mut facts = read_descriptions(table, &choice.columns, &samples, shape.described_rows)?;
    let (ids, values, placed) = read_rows(table, layout, &choice, hints)?;
    let mut data = ExpressionMatrix { id_columns: ids, samples, values, platform: shape.platform.clone() };
    if data.values.iter().flatten().all(|value| value.is_nan()) {
        return Err(Problem::refusal("Every value in its table is missing."));
    }
    if placed.is_none()
        && hints.samples_in.map_or_else(|| has_samples_in_rows(&data), |given| given == Orientation::Rows)
    {
        let headings = choice.id_columns(table, layout).into_iter().map(|column| table.header[column].clone());
        facts = transpose(&mut data, headings.collect(), &file, &mut notes)?;
    }
    limits::SAMPLES.check(data.samples.len() as u64)?;
    drop_empty_samples(&mut data, &file, &mut notes);
    let loci = placed.map(|Placed { loci, notes: more }| {
        notes.extend(more);
        loci
    });
    let kind = match hints.data_kind.or(choice.kind) {
        Some(kind) => kind,
        None => scale::kind_of(&file, &data.values, loci.as_deref())?,
    };
    match kind {
        Kind::Expression => (),
        Kind::Calls => scale::check_calls(&data.values)?,
        _ => notes.extend(scale::to_log2(&file, &heading, &mut data.values, hints.dna_scale)?),
    }
    let mut extras = Vec::from_iter(facts.map(|grid| Content::Grid(Arc::new(grid))));
    let content = match loci {
        Some(loci) if kind != Kind::Expression => {
            let names = data.id_columns.first().map_or(&[][..], Vec::as_slice);
            let profiles = sharing::profiles(&loci, names, data.values, kind);
            let samples = data.samples.into_iter().zip(profiles).map(|(name, data)| DnaSample { name, data }).collect();
            Content::Dna { samples, is_named_by_file }
        }
        _ => {
            if data.id_columns.is_empty() {
                let count = data.values[0].len();
                data.id_columns.push((1..=count).map(|row| format!("row {row}")).collect());
            }
            let positions = loci.map(|loci| Features::positions(data.id_columns[..1].to_vec(), &loci));
            extras.extend(positions.map(Content::Features));
            if kind == Kind::Expression && is_named_by_file {
                let (ids, values) = (sharing::ids(data.id_columns), data.values.remove(0));
                let (sample, platform) = (shape.sample.clone(), data.platform);
                Content::Quantities(Quantities { sample, ids, values, measure: heading, platform })
            } else {
                if let Some(sample) = &shape.sample {
                    data.samples = vec![sample.clone()];
                }
                Content::Matrix(Matrix { data: Arc::new(data), kind })
            }
        }
    };
    let main = Part::new(&file, content).noting(notes);
    Ok([main].into_iter().chain(extras.into_iter().map(|content| Part::new(&file, content))).collect())
}

/// Takes the rows of text under the header, such as each sample's group, as a sample sheet.
fn read_descriptions(table: &mut Table, columns: &[usize], samples: &[String], stated: usize) -> Result<Option<Grid>> {
    let is_text = |record: &&Record| {
        let mut readings = columns.iter().map(|&column| Reading::of(record.cell(column)));
        readings.clone().filter(|&reading| reading == Reading::Text).count() > usize::from(!record.cell(0).is_empty())
            && !readings.any(Reading::is_number)
    };
    let count = stated.max(table.preview.iter().take_while(is_text).count());
    let mut grid = Grid::sheet(vec!["sample".into()], samples.iter().map(|sample| vec![sample.clone()]).collect());
    let mut record = Record::default();
    while grid.columns.len() <= count && table.read(&mut record)? {
        limits::TEXT_CELLS.check((grid.columns.len() * samples.len()) as u64)?;
        grid.columns.push(record.cell(0).into());
        for (row, &column) in grid.rows.iter_mut().zip(columns) {
            row.push(Some(record.cell(column)).filter(|cell| !is_missing(cell)).unwrap_or_default().into());
        }
    }
    Ok((count > 0).then_some(grid))
}

/// The columns of ids, the columns of values, and any places.
type Rows = (Vec<Vec<String>>, Vec<Vec<f32>>, Option<Placed>);

fn read_rows(table: &mut Table, layout: &Layout, choice: &Choice, hints: &Hints) -> Result<Rows> {
    let (id_columns, columns) = (choice.id_columns(table, layout), &choice.columns);
    let (flag, is_cnvkit) = (table.column(&["badp"]), layout::is_cnvkit(table));
    let mut ids = vec![Vec::<String>::new(); id_columns.len()];
    let (mut values, mut places) = (Values::new(columns.len()), layout.places(table, hints));
    let mut record = Record::default();
    while table.read(&mut record)? {
        if id_columns.first().is_some_and(|&column| is_summary(record.cell(column))) {
            continue;
        }
        let is_flagged = flag.is_some_and(|column| record.cell(column) == "1");
        if is_flagged || is_cnvkit && table.number(&record, columns[0])? < CNVKIT_NO_READS {
            values.push_row(columns.iter().map(|_| Ok(f64::NAN)))?;
        } else {
            values.push_row(columns.iter().map(|&column| table.number(&record, column)))?;
        }
        for (ids, &column) in ids.iter_mut().zip(&id_columns) {
            limits::reserve(ids, 1)?;
            ids.push(record.cell(column).into());
        }
        if let Some(place) = layout.place {
            places.read(table, &record, place)?;
        }
    }
    let placed = layout.place.map(|_| places.finish_with_some(&table.file)).transpose()?;
    Ok((ids, values.finish()?, placed))
}

/// Whether a row is a counter's tally of reads that belong to no gene.
fn is_summary(id: &str) -> bool {
    const STAR: [&str; 4] = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"];
    const OLD_HTSEQ: [&str; 5] = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"];
    id.starts_with("__") || STAR.contains(&id) || OLD_HTSEQ.contains(&id)
}

fn drop_empty_samples(data: &mut ExpressionMatrix, file: &str, notes: &mut Vec<Note>) {
    let all = std::mem::take(&mut data.samples).into_iter().zip(std::mem::take(&mut data.values));
    let (empty, filled): (Vec<_>, Vec<_>) = all.partition(|(_, values)| values.iter().all(|value| value.is_nan()));
    (data.samples, data.values) = filled.into_iter().unzip();
    if !empty.is_empty() {
        let names = listed(empty.iter().map(|(name, _)| name), 5);
        notes.push(Note::warning(
            "Samples",
            format!("{file}: left out {} without any value: {names}.", counted(empty.len(), "column")),
        ));
    }
}
