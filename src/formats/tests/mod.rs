//! Small files as users bring them, from bytes to [`Inputs`].

mod dna;
mod expression;
mod robustness;
mod sheets;

use std::io::{Cursor, Write};

use itertools::Itertools;

use super::*;
use crate::model::DnaData;

type Flags<'a> = &'a [(&'a str, &'a str)];

fn load_bytes(files: &[(&str, &[u8])], flags: Flags) -> Result<Inputs> {
    let settings = Settings::of(flags.iter().copied());
    let read = |(name, bytes): &(&str, &[u8])| read(&MemorySource::new(*name, bytes), &settings).map(Arc::new);
    assemble(&files.iter().map(read).collect::<Result<Vec<_>>>()?, &settings)
}

fn load(files: &[(&str, &str)], flags: Flags) -> Result<Inputs> {
    load_bytes(&files.iter().map(|(name, text)| (*name, text.as_bytes())).collect_vec(), flags)
}

fn problem(outcome: Result<Inputs>) -> Problem {
    outcome.err().expect("this should have been refused")
}

/// The expression as `ids | sample: values | …`.
fn expression(inputs: &Inputs) -> String {
    let matrix = inputs.expression.as_ref().expect("there should be expression");
    let columns = matrix.samples.iter().zip(&matrix.values);
    let columns = columns.map(|(name, values)| format!("{name}: {}", values.iter().join(" ")));
    [matrix.id_columns[0].join(" ")].into_iter().chain(columns).join(" | ")
}

/// The DNA as `sample kind: place=value … | …`.
fn dna(inputs: &Inputs) -> String {
    let entry = |locus: crate::genome::Locus, value: f32| {
        format!("{}:{}-{}={value:.2}", locus.chromosome, locus.start, locus.end)
    };
    let sample = |sample: &DnaSample| {
        let (kind, entries) = match &sample.data {
            DnaData::Segments(segments) => {
                ("segments", segments.iter().map(|each| entry(each.locus, each.log2)).join(" "))
            }
            DnaData::Ratios(profile) | DnaData::Statuses(profile) => (
                if matches!(sample.data, DnaData::Ratios(_)) { "ratios" } else { "calls" },
                profile.probes.loci.iter().zip(&profile.values).map(|(locus, value)| entry(*locus, *value)).join(" "),
            ),
        };
        format!("{} {kind}: {entries}", sample.name)
    };
    inputs.dna.iter().map(sample).join(" | ")
}

#[track_caller]
fn assert_noted(inputs: &Inputs, text: &str) {
    assert!(inputs.notes.iter().any(|note| note.text.contains(text)), "no \"{text}\" in {:#?}", inputs.notes);
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ::zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = ::zip::write::SimpleFileOptions::default().compression_method(::zip::CompressionMethod::Stored);
    for (name, bytes) in members {
        writer.start_file(*name, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = ::tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = ::tar::Header::new_ustar();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

/// The parts of an .xlsx with one sheet for each tab-separated table, which starts at cell B2.
fn workbook_parts(tables: &[&str]) -> Vec<(String, String)> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relation = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="rId{id}" Type="{OFFICE}/{kind}" Target="{target}"/>"#)
    };
    let cell = |row: usize, (column, text): (char, &str)| match text.parse::<f64>() {
        Ok(_) => format!(r#"<c r="{column}{row}"><v>{text}</v></c>"#),
        Err(_) => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let row = |(row, line): (usize, &str)| {
        let cells = ('B'..).zip(line.split('\t')).filter(|(_, text)| !text.is_empty()).map(|each| cell(row, each));
        format!(r#"<row r="{row}">{}</row>"#, cells.collect::<String>())
    };
    let numbers = || 1..=tables.len();
    let sheets = numbers().map(|id| format!(r#"<sheet name="Sheet{id}" sheetId="{id}" r:id="rId{id}"/>"#)).join("");
    let relations = numbers().map(|id| relation(id, "worksheet", &format!("worksheets/sheet{id}.xml"))).join("");
    let mut parts = vec![
        (
            "_rels/.rels".into(),
            format!("<Relationships>{}</Relationships>", relation(1, "officeDocument", "xl/workbook.xml")),
        ),
        ("xl/workbook.xml".into(), format!(r#"<workbook xmlns:r="{OFFICE}"><sheets>{sheets}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{relations}</Relationships>")),
    ];
    for (id, table) in numbers().zip(tables) {
        let rows = (2..).zip(table.lines()).map(row).join("");
        parts.push((
            format!("xl/worksheets/sheet{id}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    parts
}

fn workbook(tables: &[&str]) -> Vec<u8> {
    zip(&workbook_parts(tables).iter().map(|(name, xml)| (name.as_str(), xml.as_bytes())).collect_vec())
}
