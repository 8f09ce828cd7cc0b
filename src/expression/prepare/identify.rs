//! Which gene each row of a matrix stands for.

use rustc_hash::FxHashSet;

use super::dates::{self, Restored};
use crate::genome::genes::{Catalogue, GeneId, IdType, Species};
use crate::genome::{Build, Locus};
use crate::model::{ExpressionMatrix, RowAnnotation};

/// What a row's ids turned out to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Identity {
    /// A built-in gene, and how it was recognised.
    Gene(GeneId, IdType),
    /// A gene whose symbol had been turned into a date.
    Restored(GeneId),
    /// A date that several symbols give.
    AmbiguousDate,
    /// A synonym of a gene that another row names by its current symbol.
    Overruled,
    /// Nothing built in.
    Unknown,
}

impl Identity {
    /// The gene, if there is one.
    pub fn gene(self) -> Option<GeneId> {
        match self {
            Self::Gene(gene, _) | Self::Restored(gene) => Some(gene),
            _ => None,
        }
    }

    /// Lower is more trustworthy.
    fn doubt(self) -> u8 {
        match self {
            Self::Gene(_, IdType::Synonym) => 2,
            Self::Gene(..) => 0,
            Self::Restored(_) => 1,
            Self::AmbiguousDate => 3,
            Self::Overruled | Self::Unknown => 4,
        }
    }
}

/// About this many rows decide the species, and whether a column holds Entrez ids.
const ROWS_TRIED: usize = 500;

/// Genes that one probe measures together still give a position if they lie this close.
const ONE_LOCUS: u32 = 1_000_000;

/// What the bare numbers in a column are.
#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    Entrez,
    /// Row numbers, or a platform's own ids.
    Foreign,
    /// The odd number among symbols, which a spreadsheet made of a date.
    Dates,
}

/// Reads the ids of one matrix as genes of one species.
struct Reader<'a> {
    species: Species,
    catalogue: &'static Catalogue,
    columns: Vec<(&'a [String], Numbers)>,
    annotation: &'a RowAnnotation,
}

/// The likelier species, and each row's identity in it.
pub fn rows(matrix: &ExpressionMatrix, annotation: &RowAnnotation, build: Option<Build>) -> (Species, Vec<Identity>) {
    let count = matrix.id_columns.first().map_or(0, Vec::len);
    let reader = likelier_reader(matrix, annotation, build.and_then(Species::of), count);
    let mut identities: Vec<Identity> = (0..count).map(|row| reader.row(row)).collect();
    let by_symbol =
        |identity: &Identity| identity.gene().filter(|_| matches!(identity, Identity::Gene(_, IdType::Symbol)));
    let current: FxHashSet<GeneId> = identities.iter().filter_map(by_symbol).collect();
    for identity in &mut identities {
        if matches!(identity, Identity::Gene(gene, IdType::Synonym) if current.contains(gene)) {
            *identity = Identity::Overruled;
        }
    }
    (reader.species, identities)
}

fn tried(count: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count).step_by(count / ROWS_TRIED + 1)
}

fn share(count: usize, holds: impl Fn(usize) -> bool) -> f64 {
    tried(count).filter(|&row| holds(row)).count() as f64 / tried(count).count().max(1) as f64
}

/// Most symbols are the same in both species but for their letter case, which people change. So the species that knows
/// more of the ids wins, and the stated build and then the case only settle a near tie.
fn likelier_reader<'a>(
    matrix: &'a ExpressionMatrix,
    annotation: &'a RowAnnotation,
    stated: Option<Species>,
    count: usize,
) -> Reader<'a> {
    let known = |reader: &Reader| share(count, |row| reader.row(row).gene().is_some());
    let is_title_case = |id: &str| matches!(id.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..]);
    let looks_murine = matrix.id_columns.iter().any(|ids| share(count, |row| is_title_case(&ids[row])) > 0.5);
    let expected = stated.unwrap_or(if looks_murine { Species::Mouse } else { Species::Human });
    let first = Reader::new(expected, matrix, annotation);
    let known_first = known(&first);
    if known_first > 0.9 {
        return first;
    }
    let other =
        Reader::new(if expected == Species::Human { Species::Mouse } else { Species::Human }, matrix, annotation);
    if known(&other) > known_first + 0.03 { other } else { first }
}

/// An Entrez id, also as custom Affymetrix definitions write it: `7157_at`.
fn as_number(id: &str) -> Option<u32> {
    id.strip_suffix("_at").or(id.strip_suffix(".0")).unwrap_or(id).parse().ok()
}

impl<'a> Reader<'a> {
    fn new(species: Species, matrix: &'a ExpressionMatrix, annotation: &'a RowAnnotation) -> Self {
        let catalogue = species.catalogue();
        let columns = matrix.id_columns.iter().map(|ids| (&ids[..], numbers_in(ids, catalogue))).collect();
        Self { species, catalogue, columns, annotation }
    }

    fn row(&self, row: usize) -> Identity {
        let annotated = self.columns.iter().filter_map(|(ids, _)| self.annotation.genes.get(&ids[row]));
        // Many probes may share a gene, so a symbol from the user's table neither overrules nor is overruled.
        let as_probe =
            |identity: Identity| identity.gene().map_or(identity, |gene| Identity::Gene(gene, IdType::Probe));
        let annotated = annotated.map(|gene| as_probe(self.cell(gene, Numbers::Entrez)));
        best(annotated.chain(self.columns.iter().map(|(ids, numbers)| self.cell(ids[row].trim(), *numbers))))
    }

    fn cell(&self, text: &str, numbers: Numbers) -> Identity {
        let whole = match (as_number(text), numbers) {
            (Some(number), Numbers::Entrez) => return self.name(&number.to_string()),
            (Some(_), _) if !text.ends_with("_at") => Identity::Unknown,
            _ => self.name(text),
        };
        if whole != Identity::Unknown {
            whole
        } else if text.contains("//") || text.contains([',', ';']) {
            self.shared_locus(text.split(['/', ',', ';']))
        } else if text.contains(['|', '(']) {
            best(text.split(['|', '(', ')']).map(|part| self.name(part)))
        } else if let Some(restored) = dates::restore(text).filter(|_| numbers != Numbers::Foreign) {
            let Restored::Symbol(symbol) = restored else { return Identity::AmbiguousDate };
            // The mouse table has some of these genes under their older symbols.
            let older = symbol.replace("SEPTIN", "SEPT").replace("MARCHF", "MARCH");
            best([symbol, older].iter().map(|name| self.name(name))).gene().map_or(whole, Identity::Restored)
        } else if as_number(text).is_some() {
            whole
        } else {
            // `TP53_ENSG00000141510`, and R's `HLA.A` for HLA-A.
            self.name(&text.find("_ENS").map_or_else(|| text.replace('.', "-"), |at| text[at + 1..].into()))
        }
    }

    fn name(&self, name: &str) -> Identity {
        self.catalogue.identify(name).map_or(Identity::Unknown, |(gene, id_type)| Identity::Gene(gene, id_type))
    }

    /// The first of several genes, provided that all lie together.
    fn shared_locus<'b>(&self, names: impl Iterator<Item = &'b str>) -> Identity {
        let locus_of = |identity: Identity| self.catalogue.locus(identity.gene()?, self.species.builds()[0]);
        let mut found = names.map(|name| self.name(name)).filter_map(|identity| Some((identity, locus_of(identity)?)));
        let Some((first, at)) = found.next() else { return Identity::Unknown };
        let is_near = |locus: Locus| locus.chromosome == at.chromosome && locus.start.abs_diff(at.start) <= ONE_LOCUS;
        if found.all(|(_, locus)| is_near(locus)) { first } else { Identity::Unknown }
    }
}

/// The most trustworthy reading, without looking past the first sure one.
fn best(readings: impl Iterator<Item = Identity>) -> Identity {
    let mut best = Identity::Unknown;
    for reading in readings {
        if reading.doubt() == 0 {
            return reading;
        } else if reading.doubt() < best.doubt() {
            best = reading;
        }
    }
    best
}

/// Half of all small numbers are some gene's Entrez id, so row and feature numbers must be told apart by more than
/// their matches: any genome-wide set of real ids also has many above 100,000.
fn numbers_in(ids: &[String], catalogue: &Catalogue) -> Numbers {
    let number = |row: usize| as_number(ids[row].trim());
    let numeric = share(ids.len(), |row| number(row).is_some());
    if numeric < 0.5 {
        return Numbers::Dates;
    }
    let is_known = |number: u32| catalogue.identify(&number.to_string()).is_some();
    let known = share(ids.len(), |row| number(row).is_some_and(is_known));
    let large = share(ids.len(), |row| number(row).is_some_and(|number| number > 100_000 && is_known(number)));
    if known > 0.6 * numeric && large > 0.01 { Numbers::Entrez } else { Numbers::Foreign }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::genome::genes;

    fn identified(columns: &[&[&str]]) -> (Species, Vec<&'static str>) {
        let id_columns = columns.iter().map(|ids| ids.iter().map(|&id| id.into()).collect()).collect();
        let (species, found) = rows(&ExpressionMatrix { id_columns, ..Default::default() }, &Default::default(), None);
        (species, found.iter().map(|row| row.gene().map_or("", |gene| species.catalogue().symbol(gene))).collect())
    }

    #[test]
    fn ids_are_read_as_people_write_them() {
        let ids =
            ["TP53|7157", "?|1956", "MYC (4609)", "x_ENSG00000171862", "HLA.A", "6-Sep", "42620", "1-Mar", "cdk4"];
        let symbols = ["TP53", "EGFR", "MYC", "PTEN", "HLA-A", "SEPTIN6", "SEPTIN7", "", "CDK4"];
        assert_eq!(identified(&[&ids]), (Species::Human, symbols.to_vec()));
    }

    #[test]
    fn a_second_column_settles_what_the_first_cannot() {
        let found = identified(&[&["1-Mar", "", "TP53"], &["64757", "283120", "7157"]]).1;
        assert_eq!(found, ["MTARC1", "H19", "TP53"]);
    }

    #[test]
    fn an_alias_never_joins_a_row_that_has_the_current_symbol() {
        assert_eq!(identified(&[&["LFS1", "TP53", "MLL3"]]).1, ["", "TP53", "KMT2C"]);
    }

    #[test]
    fn a_probe_of_several_genes_is_placed_only_if_they_lie_together() {
        assert_eq!(identified(&[&["HBA1 /// HBA2", "TP53 /// EGFR"]]).1, ["HBA1", ""]);
    }

    #[test]
    fn row_numbers_are_not_entrez_ids_but_custom_probe_sets_are() {
        let numbers: Vec<String> = (1..2000).map(|number| number.to_string()).collect();
        let numbers: Vec<&str> = numbers.iter().map(String::as_str).collect();
        assert!(identified(&[&numbers]).1.iter().all(|symbol| symbol.is_empty()));
        assert_eq!(identified(&[&["1000_at", "283120_at", "7157_at"]]).1, ["CDH2", "H19", "TP53"]);
    }

    #[test]
    fn the_species_is_recognised_whatever_the_letter_case() {
        let title_case: fn(&str) -> String = |symbol| symbol[..1].to_uppercase() + &symbol[1..].to_lowercase();
        for (build, species) in [(Build::Hg38, Species::Human), (Build::Mm10, Species::Mouse)] {
            for recase in [title_case, str::to_uppercase, str::to_lowercase] {
                let coding = genes::of(build).iter().filter(|gene| gene.is_coding);
                let ids: Vec<String> = coding.step_by(20).map(|gene| recase(gene.symbol)).collect();
                assert_eq!(identified(&[&ids.iter().map(String::as_str).collect::<Vec<_>>()]).0, species, "{}", ids[9]);
            }
        }
    }
}
