use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf, absolute};
use std::rc::Rc;

use itertools::Itertools;
use walkdir::WalkDir;

use crate::base::{Problem, Result};
use crate::formats::{MemorySource, Source};
use crate::pipeline::ResultFile;

struct DiskSource {
    path: PathBuf,
    name: String,
    size: u64,
}

impl Source for DiskSource {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(File::open(&self.path)?))
    }
}

fn trouble(path: &Path, verb: &str, error: impl std::fmt::Display) -> Problem {
    Problem::refusal(format!("It cannot be {verb}: {error}.")).in_file(&path.display().to_string())
}

/// The last `depth` parts of a path.
fn tail(path: &Path, depth: usize) -> String {
    path.iter().skip(path.iter().count().saturating_sub(depth)).map(|part| part.to_string_lossy()).join("/")
}

/// The given files, and those in the given folders. As in the page, a name keeps the folders that were given; and
/// where two files share a name, as many more as it takes to tell them apart.
pub fn sources(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<Rc<dyn Source>>> {
    const MOST_ADDED_FOLDERS: usize = 8;
    let mut found = Vec::new();
    for path in paths {
        let is_shown =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(&path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
            let entry = entry.map_err(|error| {
                trouble(path.as_ref(), "read", error.io_error().map_or(error.to_string(), io::Error::to_string))
            })?;
            if !entry.file_type().is_dir() {
                found.push((entry.depth() + 1, entry.into_path()));
            }
        }
    }
    let found: Vec<(usize, PathBuf)> = found.into_iter().unique_by(|(_, path)| path.clone()).collect();
    let counts: Vec<_> = (0..MOST_ADDED_FOLDERS)
        .map(|more| found.iter().map(|(depth, path)| tail(path, depth + more)).counts())
        .collect();
    let source = |(depth, path): (usize, PathBuf)| {
        let more =
            (0..counts.len()).find(|&more| counts[more][&tail(&path, depth + more)] == 1).unwrap_or(counts.len());
        let (name, unreadable) = (tail(&path, depth + more), |error| trouble(&path, "read", error));
        let metadata = fs::metadata(&path).map_err(unreadable)?;
        // A pipe can be read only once.
        Ok(match metadata.is_file() {
            true => Rc::new(DiskSource { name, size: metadata.len(), path }) as Rc<dyn Source>,
            false => Rc::new(MemorySource::new(name, fs::read(&path).map_err(unreadable)?)),
        })
    };
    found.into_iter().map(source).collect()
}

/// Writes a file beside its path and then moves it there, so that a failure never destroys an earlier one.
pub fn create(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
    let draft = path.with_added_extension("part");
    let attempt = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = BufWriter::new(File::create(&draft)?);
        write(&mut file).and_then(|()| file.flush()).and_then(|()| fs::rename(&draft, path))
    };
    attempt().map_err(|error| {
        fs::remove_file(&draft).ok();
        trouble(path, "written", error)
    })
}

/// Writes result files into a folder.
pub fn write(folder: &Path, files: impl IntoIterator<Item = ResultFile>) -> Result<()> {
    files.into_iter().try_for_each(|file| create(&folder.join(file.path()), |output| file.write(output)))
}

/// Whether a relative path cannot lead out of its folder.
fn stays_within(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// Readies a folder for a run's files. It never lets an input be overwritten, and removes what an earlier run recorded
/// as its own results and this one does not replace, so that two patients' results never lie mixed.
pub fn make_way(folder: &Path, files: &[ResultFile], inputs: &[&PathBuf]) -> Result<()> {
    let inputs: Vec<PathBuf> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    let is_input =
        |path: &Path| path.canonicalize().is_ok_and(|path| inputs.iter().any(|input| path.starts_with(input)));
    if let Some(path) = files.iter().map(|file| folder.join(file.path())).find(|path| is_input(path)) {
        return Err(trouble(&path, "written", "it is one of the inputs. Choose another folder for --out"));
    }
    let record = fs::read(folder.join("run.json")).unwrap_or_default();
    let record: serde_json::Value = serde_json::from_slice(&record).unwrap_or_default();
    let earlier = record["files"].as_array().into_iter().flatten().filter_map(|path| path.as_str());
    let outdated = earlier
        .filter(|path| stays_within(Path::new(path)))
        .filter(|path| files.iter().all(|file| file.path() != *path));
    for path in outdated.map(|path| folder.join(path)).filter(|path| path.is_file() && !is_input(path)) {
        fs::remove_file(&path).map_err(|error| trouble(&path, "removed", error))?;
    }
    Ok(())
}

/// Refuses a folder in which de-identified results would lie beside anything else, such as the key to their codes.
pub fn check_apart(folder: &Path, key: Option<&PathBuf>) -> Result<()> {
    let lies_within = |path: &PathBuf| {
        let path = absolute(path).ok()?;
        Some(path.strip_prefix(absolute(folder).ok()?).is_ok_and(stays_within))
    };
    let fault = if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        "It is not empty"
    } else if key.and_then(lies_within) == Some(true) {
        "It would hold the key to the codes (--save-code-key)"
    } else {
        return Ok(());
    };
    let reason =
        format!("{fault}. De-identified results need a folder of their own, so that nothing leaves with them.");
    Err(Problem::refusal(reason).in_file(&folder.display().to_string()))
}
