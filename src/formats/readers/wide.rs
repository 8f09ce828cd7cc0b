//! Tables with a row for each gene or probe and a column for each sample: expression, DNA ratios and calls.

use std::sync::Arc;

use itertools::Itertools;

use super::values::Values;
use super::{Features, Grid, features, scale, sharing};
use crate::base::words::{counted, listed};
use crate::base::{Note, Problem, Result};
use crate::formats::columns::{self, is_among};
use crate::formats::coordinates::Placed;
use crate::formats::document::{Content, Part};
use crate::formats::layout::{self, Layout};
use crate::formats::names::{distinct, sample_name};
use crate::formats::parameters::{Hints, Orientation};
use crate::formats::table::{Reading, Record, Table, is_missing};
use crate::formats::{Kind, limits};
use crate::genome::{Build, genes};
use crate::model::{DnaSample, ExpressionMatrix};

const MOST_ID_COLUMNS: usize = 4;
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

/// The columns to read, with their samples' names. A column without one takes the file's.
struct Choice {
    columns: Vec<usize>,
    names: Vec<Option<String>>,
    kind: Option<Kind>,
}

impl Choice {
    /// The columns of text to keep, the likeliest id first and any description last.
    pub fn id_columns(&self, table: &Table, layout: &Layout) -> Vec<usize> {
        let further = layout.ids.iter().skip(1);
        let others = further.clone().filter(|&&column| !is_among(&table.header[column], columns::ANNOTATION));
        let described = further.filter(|&&column| is_among(&table.header[column], &["description"]));
        let is_dna_export = layout.place.is_some() && self.columns.len() < layout.values.len();
        let most = if is_dna_export { 1 } else { MOST_ID_COLUMNS };
        layout.ids.first().into_iter().chain(others).chain(described).copied().take(most).collect()
    }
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
            let positions = loci.map(|loci| Features::of_rows(&data.id_columns[0], &loci));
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

fn choose_columns(table: &Table, layout: &Layout, hints: &Hints) -> Result<Choice> {
    let one = |column: usize, kind: Option<Kind>| Ok(Choice { columns: vec![column], names: vec![None], kind });
    let has_place = layout.place.is_some();
    let has = |names| table.column(names).is_some();
    let is_dna = has(columns::SEGMENT_VALUE) || has(columns::RATIO) && (has(columns::POSITION) || has(columns::START));
    let is_star = !table.has_header && table.preview.iter().any(|record| record.cell(0) == "N_unmapped");
    let ratios = layout.values.iter().filter_map(|&column| Some((column, ratio_sample(&table.header[column])?)));
    let (ratio_columns, ratio_names): (Vec<usize>, Vec<Option<String>>) =
        ratios.map(|(at, name)| (at, Some(name))).unzip();
    if layout.values.is_empty() || table.column(&["log2foldchange"]).is_some() && layout.values.len() < 2 {
        let advice = "Bring a table with a column of values for each sample, or name one (--value-column).";
        return Err(Problem::refusal(format!(
            "It has no column of measurements: {}. {advice}",
            layout::first_columns(table)
        )));
    } else if !has_place && is_dna {
        return Err(features::no_places(table));
    } else if !has_place && layout.ids.is_empty() {
        let found = layout::first_columns(table);
        return Err(Problem::refusal(format!(
            "It has no column of gene or probe ids: {found}. Add one, or name it (--id-column)."
        )));
    } else if let Some(column) = layout.value_named(table, columns::RATIO).filter(|_| has_place) {
        return one(column, Some(Kind::CopyNumber));
    } else if has_place && !ratio_columns.is_empty() {
        return Ok(Choice { columns: ratio_columns, names: ratio_names, kind: Some(Kind::CopyNumber) });
    } else if let Some(column) = layout.value_named(table, columns::QUANTITY) {
        return one(column, Some(Kind::Expression));
    } else if is_star {
        // The unstranded counts, which are right for every kind of library.
        return one(layout.values[0], Some(Kind::Expression));
    } else if let [only] = layout.values[..] {
        const GENERIC: [&str; 9] = ["", "x", "v2", "value", "count", "counts", "reads", "expression", "ratio"];
        if is_among(&table.header[only], &GENERIC) || is_among(&table.header[only], columns::COPIES) {
            return one(only, None);
        }
    }
    if !table.has_header && hints.header_line.is_none() {
        let (file, line) = (&table.file, table.preview.front().map_or(1, Record::line));
        let message = format!(
            "Line {line} has numbers where the samples' names belong: {}. What is it?",
            layout::first_columns(table)
        );
        let answers =
            [(format!("{file}={line}"), "The names of the samples"), (format!("{file}=0"), "Data: number the samples")];
        return Err(Problem::question(message, "header-line", answers));
    }
    let name = |&column: &usize| {
        let name = table.header[column].trim_end_matches(".AVG_Signal");
        Some(if name.is_empty() { table.label(column) } else { name.into() })
    };
    Ok(Choice { columns: layout.values.clone(), names: layout.values.iter().map(name).collect(), kind: None })
}

/// The sample in a heading such as `T1.Log R Ratio` or `Log2Ratio (T1.CYCHP)`.
fn ratio_sample(heading: &str) -> Option<String> {
    const SPELLINGS: [&str; 7] =
        ["log r ratio", "log.r.ratio", "log_r_ratio", "log2ratio", "log2 ratio", "logratio", "lrr"];
    let lower = heading.to_ascii_lowercase();
    let is_mark = |character: char| !character.is_alphanumeric();
    let rest = SPELLINGS.iter().find_map(|word| {
        let after =
            || lower.strip_prefix(word).filter(|rest| rest.starts_with(is_mark)).map(|_| &heading[word.len()..]);
        lower
            .strip_suffix(word)
            .filter(|rest| rest.ends_with(is_mark))
            .map(|rest| &heading[..rest.len()])
            .or_else(after)
    })?;
    let is_derived = lower.contains("weighted") || lower.contains("smooth");
    Some(rest.trim_matches(is_mark).to_owned()).filter(|name| !name.is_empty() && !is_derived)
}

fn unread_columns(table: &Table, layout: &Layout, choice: &Choice) -> Option<Note> {
    if choice.names == [None] && layout.values.len() > 1 {
        let text = format!("The values are those of {}.", table.label(choice.columns[0]));
        return Some(Note::new("Columns", text).changed_by("value-column"));
    }
    let first_value = choice.columns[0];
    let is_unread = |&column: &usize| {
        let is_place = layout.place.is_some_and(|place| place.holds(column));
        let is_usual_id =
            layout.ids.contains(&column) && (column < first_value || columns::is_row_id(&table.header[column]));
        choice.columns.binary_search(&column).is_err() && !is_place && !is_usual_id && !table.header[column].is_empty()
    };
    let unread: Vec<&String> = (0..table.header.len()).filter(is_unread).map(|column| &table.header[column]).collect();
    let text = format!("{}: not taken for samples: {}.", table.file, listed(&unread, 8));
    (!unread.is_empty()).then(|| Note::new("Columns", text).changed_by("skip-columns"))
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

/// Whether the header names genes and the rows do not.
fn has_samples_in_rows(data: &ExpressionMatrix) -> bool {
    let Some(ids) = data.id_columns.first() else { return false };
    let share_of_genes = |names: &[String]| {
        let tried = names.iter().step_by(names.len().div_ceil(100).max(1));
        let is_gene = |name: &&String| {
            // Aliases are left out: many, such as T1, are usual names of samples.
            let is_symbol =
                |gene: &genes::Gene| gene.symbol.eq_ignore_ascii_case(name.split('|').next().unwrap_or(name));
            let is_known =
                || [Build::Hg38, Build::Mm10].into_iter().any(|build| genes::find(build, name).is_some_and(is_symbol));
            name.starts_with("ENS") || name.ends_with("_at") || is_known()
        };
        tried.clone().filter(is_gene).count() as f64 / tried.len().max(1) as f64
    };
    let (rows, columns) = (ids.len(), data.samples.len());
    if columns < 500 && columns <= rows {
        return false;
    }
    let (across, down) = (share_of_genes(&data.samples), share_of_genes(ids));
    across > 0.5 && across > down || down < 0.2 && columns >= 2000 && columns > 4 * rows
}

/// Swaps rows and columns. The further columns of text then describe the samples.
fn transpose(
    data: &mut ExpressionMatrix,
    headings: Vec<String>,
    file: &str,
    notes: &mut Vec<Note>,
) -> Result<Option<Grid>> {
    let mut texts = std::mem::take(&mut data.id_columns).into_iter();
    let names = texts.next().ok_or_else(|| Problem::refusal("It has no column of sample names."))?;
    limits::SAMPLES.check(names.len() as u64)?;
    let mut values = Values::new(names.len());
    for gene in std::mem::take(&mut data.values) {
        values.push_row(gene.into_iter().map(|value| Ok(value.into())))?;
    }
    data.values = values.finish()?;
    data.id_columns = vec![std::mem::replace(&mut data.samples, distinct(names, file, notes))];
    notes.push(
        Note::new("Layout", format!("{file}: each row is a sample, and each column a gene.")).changed_by("samples-in"),
    );
    let texts = [data.samples.clone()].into_iter().chain(texts).collect_vec();
    let rows = (0..data.samples.len()).map(|row| texts.iter().map(|column| column[row].clone()).collect()).collect();
    Ok((texts.len() > 1).then(|| Grid::sheet(headings, rows)))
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
