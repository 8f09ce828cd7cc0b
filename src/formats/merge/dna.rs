//! Collects the DNA samples of all files.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Subject;
use super::matching::FileNames;
use crate::base::words::{counted, listed, thousands};
use crate::base::{Note, Problem, Result};
use crate::formats::Kind;
use crate::formats::builds::Evidence;
use crate::formats::document::{Content, Part};
use crate::formats::names::distinct;
use crate::formats::readers::{Matrix, profiles};
use crate::genome::{Build, Locus, genes};
use crate::model::{DnaData, DnaSample, Probes, RowAnnotation};

/// The probes of some samples, once for each run of samples that share them.
pub fn probe_sets(samples: &[DnaSample]) -> impl Iterator<Item = &Probes> {
    let probes = samples.iter().filter_map(|sample| match &sample.data {
        DnaData::Ratios(profile) | DnaData::Statuses(profile) => Some(&*profile.probes),
        DnaData::Segments(_) => None,
    });
    probes.dedup_by(|left, right| std::ptr::eq(*left, *right))
}

/// What each file's coordinates say about the build.
pub fn evidence(parts: &[&Part]) -> Vec<Evidence> {
    let of_part = |part: &&Part| {
        let Content::Dna { samples, .. } = &part.content else { return None };
        let segments = samples.iter().flat_map(|sample| match &sample.data {
            DnaData::Segments(segments) => &segments[..],
            _ => &[],
        });
        let probes = probe_sets(samples).flat_map(|probes| probes.loci.iter().copied());
        Some(Evidence::new(&part.file, part.build, segments.map(|segment| segment.locus).chain(probes)))
    };
    parts.iter().filter_map(of_part).collect()
}

/// All DNA samples, which are added to `subjects`. Placing genes settles a build that was still open.
pub fn merge(
    parts: &[&Part],
    naming: &FileNames,
    annotation: &RowAnnotation,
    build: &mut Option<Build>,
    subjects: &mut Vec<Subject>,
    notes: &mut Vec<Note>,
) -> Result<Vec<DnaSample>> {
    let is_dna = |part: &&&Part| matches!(part.kind(), Kind::CopyNumber | Kind::Probes | Kind::Segments | Kind::Calls);
    let parts = most_informative(parts.iter().filter(is_dna).copied().collect(), notes);
    let is_named_by_file = |part: &Part| matches!(part.content, Content::Dna { is_named_by_file: true, .. });
    let own_files = parts.iter().filter(|part| is_named_by_file(part)).map(|part| part.file.as_str()).collect_vec();
    let mut file_names = naming.of(&own_files).into_iter();
    let (mut samples, mut files) = (Vec::new(), Vec::new());
    for part in parts {
        match &part.content {
            Content::Dna { samples: more, .. } => samples.extend_from_slice(more),
            Content::Matrix(matrix) => samples.extend(place(matrix, &part.file, annotation, build, notes)?),
            _ => (),
        }
        if let Some(last) = samples.last_mut().filter(|_| is_named_by_file(part)) {
            last.name = file_names.next().unwrap_or_default();
        }
        files.resize(samples.len(), is_named_by_file(part).then(|| part.file.clone()));
    }
    let names = distinct(samples.iter().map(|sample| sample.name.clone()).collect(), "Among the DNA files", notes);
    for ((sample, name), own_file) in samples.iter_mut().zip(names).zip(files) {
        sample.name.clone_from(&name);
        subjects.push(Subject { name, own_file, is_dna: true });
    }
    Ok(samples)
}

/// Calls cannot be analysed beside measurements, and values by gene add nothing to the segments that they came from.
fn most_informative<'a>(parts: Vec<&'a Part>, notes: &mut Vec<Note>) -> Vec<&'a Part> {
    let has_measurements = parts.iter().any(|part| part.kind() != Kind::Calls);
    let placed = parts.iter().flat_map(|part| match &part.content {
        Content::Dna { samples, .. } if part.kind() != Kind::Calls => &samples[..],
        _ => &[],
    });
    let placed: FxHashSet<&String> = placed.map(|sample| &sample.name).collect();
    let adds_nothing = |part: &&Part| match &part.content {
        _ if part.kind() == Kind::Calls => has_measurements,
        Content::Matrix(matrix) => matrix.data.samples.iter().all(|name| placed.contains(name)),
        _ => false,
    };
    let (left_out, kept): (Vec<&Part>, _) = parts.iter().copied().partition(adds_nothing);
    if !left_out.is_empty() {
        let files = listed(left_out.iter().map(|part| &part.file), 4);
        let text = format!("Left out, since other files give the DNA in more detail: {files}.");
        notes.push(Note::warning("Files", text).changed_by("kind"));
    }
    kept
}

/// Places a matrix's rows by the user's positions, else as built-in genes.
fn place(
    matrix: &Matrix,
    file: &str,
    annotation: &RowAnnotation,
    build: &mut Option<Build>,
    notes: &mut Vec<Note>,
) -> Result<Vec<DnaSample>> {
    let ids = &matrix.data.id_columns[0];
    let mut loci: Vec<Option<Locus>> = ids.iter().map(|id| annotation.positions.get(id).copied()).collect();
    if loci.iter().all(Option::is_none) {
        let build = *build.get_or_insert(Build::Hg38);
        let find = |id: &String| genes::find(build, annotation.genes.get(id).unwrap_or(id)).map(|gene| gene.locus);
        loci = (0..ids.len()).map(|row| matrix.data.id_columns.iter().find_map(|ids| find(&ids[row]))).collect();
    }
    let placed = loci.iter().flatten().count();
    if 10 * placed < ids.len() {
        let platform = matrix.data.platform.as_ref().map(|platform| format!("the table of {platform} from GEO"));
        let (examples, table) = (listed(ids, 3), platform.unwrap_or("a table of their positions".into()));
        let message = format!("Its rows ({examples}) have no known place in the genome. Add {table}.");
        return Err(Problem::refusal(message).in_file(file));
    }
    notes.push(Note::new(
        "Positions",
        format!("{file}: placed {} of {}.", thousands(placed as u64), counted(ids.len(), "row")),
    ));
    let data = profiles(&loci, ids, &matrix.data.values, matrix.kind);
    Ok(matrix.data.samples.iter().zip(data).map(|(name, data)| DnaSample { name: name.clone(), data }).collect())
}
