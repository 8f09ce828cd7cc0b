//! Joins every sample sheet to the samples that have data.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::matching::{Index, Match};
use super::tables::Named;
use super::tissue::Barcode;
use super::{Subject, accents, groups};
use crate::base::words::{counted, listed};
use crate::base::{Note, Problem, Result};
use crate::formats::Kind;
use crate::formats::columns::{self, key};
use crate::formats::names::{base_name, without_repeat_number};
use crate::formats::parameters::SampleOptions;
use crate::formats::readers::Grid;
use crate::model::{SampleInfo, SampleSheet, Sex};

/// A second name for some samples.
type Aliases = BTreeMap<String, String>;

/// A row for every sample, with its group, sex and patient.
pub fn build(
    subjects: &[Subject],
    grids: &[Named],
    options: &SampleOptions,
    notes: &mut Vec<Note>,
) -> Result<SampleSheet> {
    let rows = subjects.iter().map(|subject| (subject.name.clone(), SampleInfo::default())).collect();
    let mut sheet = SampleSheet { columns: Vec::new(), rows };
    let own_file = |subject: &Subject| Some((subject.name.clone(), base_name(subject.own_file.as_ref()?).into()));
    let own_files: Aliases = subjects.iter().filter_map(own_file).collect();
    let (lists, mut sheets): (Vec<&Named>, Vec<&Named>) =
        grids.iter().partition(|(_, grid)| grid.role.unwrap_or(grid.likely_role()) == Kind::SampleList);
    sheets.retain(|(file, grid)| !join(&mut sheet, file, grid, &own_files, notes));
    // A sheet of patients may fit only now that a sheet of samples has named their patients.
    set_patients(&mut sheet, options)?;
    let patients = sheet.rows.iter().filter_map(|(name, info)| Some((name.clone(), info.patient.clone()?))).collect();
    sheets.retain(|(file, grid)| !join(&mut sheet, file, grid, &patients, notes));
    notes.extend(sheets.iter().map(|(file, grid)| no_match(&sheet, file, grid)));
    set_sexes(&mut sheet, notes);
    groups::decide(&mut sheet, options, notes)?;
    apply_lists(&mut sheet, &lists, notes);
    keep_one_per_patient(&mut sheet, subjects, notes);
    let is_garbled = |text: &&String| text.contains(char::REPLACEMENT_CHARACTER);
    if let Some(name) = sheet.rows.iter().flat_map(|(name, info)| [name, &info.group]).find(is_garbled) {
        let text = format!(
            "Letters were lost in \"{name}\", whose file is not UTF-8. Save it as UTF-8 or .xlsx to keep them."
        );
        notes.push(Note::warning("Names", text));
    }
    Ok(sheet)
}

/// The column with the earliest of these names.
pub fn named_column(sheet: &SampleSheet, names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| sheet.columns.iter().position(|column| key(column) == *name))
}

/// The column that the user named with `flag`, or a question that lists them all.
pub fn find_column(sheet: &SampleSheet, name: &str, flag: &str) -> Result<usize> {
    let exact = sheet.columns.iter().position(|column| column == name);
    exact.or_else(|| named_column(sheet, &[&key(name)])).ok_or_else(|| {
        let known = match sheet.columns.len() {
            0 => "No sheet matches the samples".into(),
            _ => format!("It has {}", listed(&sheet.columns, 20)),
        };
        let message = format!("The sample sheet has no column \"{name}\" (--{flag}). {known}.");
        Problem::question(message, flag, [("auto", "Choose automatically")])
    })
}

fn no_match(sheet: &SampleSheet, file: &str, grid: &Grid) -> Note {
    let (theirs, ours) = (listed(grid.cells(0), 3), listed(sheet.rows.keys(), 3));
    let text = format!("{file} is not used: no column of it names the samples. It has {theirs}; the data have {ours}.");
    let advice = accents::advice(grid.cells(0).chain(sheet.rows.keys().map(String::as_str)));
    Note::warning("Sample sheet", text + advice).changed_by("sample-column")
}

/// The ways to read a table: as it is, without a header, and with a sample in each column.
fn readings(grid: &Grid) -> Vec<Grid> {
    let (width, has_names) = (grid.columns.len(), grid.columns.iter().any(|name| !name.is_empty()));
    let all_rows = || has_names.then_some(&grid.columns).into_iter().chain(&grid.rows);
    let mut readings = Vec::from_iter(has_names.then(|| grid.clone()));
    if grid.may_lack_header || !has_names {
        let columns = (1..=width).map(|at| if (at, width) == (2, 2) { "group".into() } else { format!("column {at}") });
        readings.push(Grid { columns: columns.collect(), rows: all_rows().cloned().collect(), ..*grid });
    }
    if width > 2 && grid.rows.len() < 200 && grid.sample_column.is_none() {
        let mut rows = (0..width).map(|column| all_rows().map(|row| row[column].clone()).collect());
        readings.push(Grid::sheet(rows.next().unwrap_or_default(), rows.collect()));
    }
    readings
}

fn index_of(grid: &Grid, column: usize) -> Index<'_> {
    Index::new(grid.rows.iter().map(|row| row[column].as_str()))
}

/// Adds a table's columns to the rows that it names. False if it names none.
fn join(sheet: &mut SampleSheet, file: &str, grid: &Grid, aliases: &Aliases, notes: &mut Vec<Note>) -> bool {
    let names: Vec<String> = sheet.rows.keys().cloned().collect();
    let samples = names.iter().map(|name| (name.as_str(), aliases.get(name).map(String::as_str)));
    let readings = readings(grid);
    let candidates = readings.iter().flat_map(|grid| {
        (0..grid.columns.len())
            .filter(|&at| grid.sample_column.is_none_or(|given| given == at))
            .map(move |at| (grid, at))
    });
    let mut best = ((0, 0, 0), None);
    for (grid, column) in candidates {
        let index = index_of(grid, column);
        let found: Vec<Match> = index.find_all(samples.clone()).into_iter().flatten().collect();
        let count = |is_counted: fn(&&Match) -> bool| found.iter().filter(is_counted).count();
        // A column of groups may match the start of every name, but with many rows each.
        let sure = count(|found| found.is_whole || found.rows.len() == 1);
        let merit = (sure, count(|found| found.rows.len() == 1), count(|found| found.is_whole));
        if merit > best.0 {
            best = (merit, Some((grid, column, index)));
        }
        if merit == (names.len(), names.len(), names.len()) {
            break;
        }
    }
    let Some((grid, id_column, index)) = best.1 else { return false };
    let found = index.find_all(samples);
    notes.push(describe_match(file, grid, id_column, &names, &found));
    let disputed = copy_cells(sheet, grid, id_column, &found);
    if !disputed.is_empty() {
        let text = format!("{file} has rows that disagree, so these cells are left empty: {}.", listed(disputed, 5));
        notes.push(Note::warning("Sample sheet", text));
    }
    true
}

fn describe_match(file: &str, grid: &Grid, id_column: usize, names: &[String], found: &[Option<Match>]) -> Note {
    let absent = names.iter().zip(found).filter(|(_, found)| found.is_none()).map(|(name, _)| name).collect_vec();
    let used: BTreeSet<usize> = found.iter().flatten().flat_map(|found| found.rows).copied().collect();
    let spare = (0..grid.rows.len()).filter(|row| !used.contains(row)).map(|row| &grid.rows[row][id_column]);
    let spare = spare.filter(|name| !name.is_empty()).unique().collect_vec();
    let heading = Some(grid.columns[id_column].as_str()).filter(|name| !name.is_empty()).unwrap_or("row names");
    let (described, all) = (names.len() - absent.len(), counted(names.len(), "sample"));
    let mut text = format!("{file} describes {described} of {all}, by its column \"{heading}\".");
    if !absent.is_empty() {
        text += &format!(" Not in it: {}.", listed(&absent, 8));
    }
    if !spare.is_empty() {
        text += &format!(" In it, but without data: {}.", listed(&spare, 8));
    }
    if !absent.is_empty() && !spare.is_empty() {
        text += accents::advice(absent.iter().chain(&spare).map(|name| name.as_str()));
    }
    Note { is_warning: !absent.is_empty(), ..Note::new("Sample sheet", text).changed_by("sample-column") }
}

/// Fills the sheet's empty cells. Returns the cells about which a sample's rows disagree.
fn copy_cells(sheet: &mut SampleSheet, grid: &Grid, id_column: usize, found: &[Option<Match>]) -> Vec<String> {
    let (mut disputed, earlier) = (Vec::new(), sheet.columns.len());
    for (column, heading) in grid.columns.iter().enumerate() {
        let is_repeat_of_names = column == id_column && !columns::is_among(heading, columns::PATIENT);
        if is_repeat_of_names || heading.is_empty() && grid.rows.iter().all(|row| row[column].is_empty()) {
            continue;
        }
        let target = sheet.columns[..earlier].iter().position(|name| name == heading).unwrap_or_else(|| {
            let is_usable = !heading.is_empty() && !sheet.columns.contains(heading);
            let numbered = format!("{heading} column {}", column + 1);
            sheet.columns.push(if is_usable { heading } else { numbered.trim() }.into());
            sheet.columns.len() - 1
        });
        for ((name, info), found) in sheet.rows.iter_mut().zip(found) {
            info.cells.resize(sheet.columns.len(), String::new());
            let cells = found.iter().flat_map(|found| found.rows).map(|&row| &grid.rows[row][column]);
            match cells.filter(|cell| !cell.is_empty()).dedup().at_most_one() {
                Ok(Some(cell)) if info.cells[target].is_empty() => info.cells[target].clone_from(cell),
                Err(_) if !key(heading).starts_with("file") => disputed.push(format!("{heading} of {name}")),
                _ => (),
            }
        }
    }
    disputed
}

fn set_patients(sheet: &mut SampleSheet, options: &SampleOptions) -> Result<()> {
    let column = match options.patient_column.as_deref() {
        Some("none") => return Ok(()),
        Some(name) => Some(find_column(sheet, name, "patient-column")?),
        None => named_column(sheet, columns::PATIENT),
    };
    for (name, info) in &mut sheet.rows {
        let stated = column.map(|column| info.cells[column].clone()).filter(|cell| !cell.is_empty());
        info.patient = stated.or_else(|| Barcode::parse(name).map(|barcode| barcode.patient()));
    }
    Ok(())
}

fn set_sexes(sheet: &mut SampleSheet, notes: &mut Vec<Note>) {
    let Some(column) = named_column(sheet, columns::SEX) else { return };
    for info in sheet.rows.values_mut() {
        info.sex = match key(&info.cells[column]).as_str() {
            "f" | "female" | "woman" | "w" | "xx" => Some(Sex::Female),
            "m" | "male" | "man" | "xy" => Some(Sex::Male),
            _ => None,
        };
    }
    let unread = sheet.rows.values().filter(|info| info.sex.is_none()).map(|info| &info.cells[column]);
    let unread = unread.filter(|cell| !cell.is_empty()).unique().collect_vec();
    if !unread.is_empty() {
        let (heading, codes) = (&sheet.columns[column], listed(unread, 4));
        let text = format!("The column \"{heading}\" has {codes}, which could mean either sex. Write female or male.");
        notes.push(Note::new("Sex", text));
    }
}

/// Leaves out of cohort statistics the samples that no dropped list names.
fn apply_lists(sheet: &mut SampleSheet, lists: &[&Named], notes: &mut Vec<Note>) {
    if lists.is_empty() {
        return;
    }
    let index = Index::new(lists.iter().flat_map(|(_, grid)| grid.cells(grid.sample_column.unwrap_or(0))));
    let found = index.find_all(sheet.rows.keys().map(|name| (name.as_str(), None)));
    let (files, count) = (listed(lists.iter().map(|(file, _)| file), 3), found.iter().flatten().count());
    if count == 0 {
        return notes.push(no_match(sheet, &files, &lists[0].1));
    }
    sheet.rows.values_mut().zip(&found).for_each(|(info, found)| info.is_left_out = found.is_none());
    let text =
        format!("{files} lists {count} of {}. Only those enter cohort statistics.", counted(found.len(), "sample"));
    notes.push(Note::new("Sample list", text).changed_by("kind"));
}

/// Of each patient's tumours in one assay, counts the first by name, or one that both assays measured.
fn keep_one_per_patient(sheet: &mut SampleSheet, subjects: &[Subject], notes: &mut Vec<Note>) {
    let assays = subjects.iter().map(|subject| &subject.name).counts();
    let (mut seen, mut repeats) = (BTreeSet::new(), BTreeSet::new());
    for subject in subjects.iter().sorted_by_key(|subject| (assays[&subject.name] < 2, &subject.name)) {
        let info = sheet.info(&subject.name);
        let person = info.patient.as_deref().ok_or(without_repeat_number(&subject.name));
        if !info.is_normal && !info.is_left_out && !seen.insert((subject.is_dna, person)) {
            repeats.insert(subject.name.clone());
        }
    }
    if !repeats.is_empty() {
        sheet.rows.iter_mut().for_each(|(name, info)| info.is_left_out |= repeats.contains(name));
        let (count, names) = (counted(repeats.len(), "sample"), listed(&repeats, 8));
        let text = format!("One tumour of each patient enters cohort statistics, which leaves out {count}: {names}.");
        notes.push(Note::new("Patients", text).changed_by("patient-column"));
    }
}
