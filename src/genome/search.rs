use super::{Chromosome, Genome, Locus, genes};

impl Genome {
    /// What a user typed: a chromosome (`chr7`), an arm (`7p`), a band (`9p21`), a range (`7:55,000,000-56Mb`) or a gene.
    pub fn search(&self, text: &str) -> Option<Locus> {
        let text = text.trim();
        let whole = |name| Some(self.span(Chromosome::parse(name)?)?.locus);
        if let Some((name, range)) = text.split_once(':').filter(|(name, _)| whole(name).is_some()) {
            let (start, end) = range.split_once(['-', '–', '_']).unwrap_or((range, range));
            let (whole, unit) = (whole(name)?, unit_of(end));
            return Some(Locus::new(
                whole.chromosome,
                base(start, unit)?.min(whole.end),
                base(end, unit)?.min(whole.end),
            ));
        }
        let gene = || genes::find(self.build, text).map(|gene| gene.locus);
        whole(text).or_else(|| self.band(&text.to_ascii_lowercase())).or_else(gene)
    }

    fn band(&self, text: &str) -> Option<Locus> {
        let (name, band) = text.split_at(text.find(['p', 'q'])?);
        let whole = self.span(Chromosome::parse(name)?)?.locus;
        let arm = self.arms.iter().find(|arm| arm.name == format!("{}{band}", whole.chromosome));
        let bands = self.bands_in(whole).iter().filter(|each| each.name.to_ascii_lowercase().starts_with(band));
        arm.map(|arm| arm.locus).or(bands.map(|band| band.locus).reduce(|first, last| Locus { end: last.end, ..first }))
    }
}

fn unit_of(text: &str) -> f64 {
    match text.trim().trim_end_matches(['b', 'B']).chars().last() {
        Some('M' | 'm') => 1e6,
        Some('K' | 'k') => 1e3,
        _ => 1.0,
    }
}

/// A number with no unit of its own takes that of the range's end, as in `55-56Mb`, unless it is plainly in bases.
fn base(text: &str, shared_unit: f64) -> Option<u32> {
    let number: f64 = text.replace([',', ' '], "").trim_end_matches(char::is_alphabetic).parse().ok()?;
    let unit = if unit_of(text) == 1.0 && number * shared_unit < 1e9 { shared_unit } else { unit_of(text) };
    Some(((number * unit).round() as u32).max(1))
}

#[cfg(test)]
mod tests {
    use crate::genome::{Build, Genome};

    #[test]
    fn loci_are_found_as_people_type_them() {
        let genome = Genome::of(Build::Hg19);
        let found = |text| genome.search(text).map(|locus| locus.to_string());
        for text in ["chr7:55,000,000-56,000,000", "7:55-56Mb", " 7:55000000 - 56 mb"] {
            assert_eq!(found(text).as_deref(), Some("chr7:55,000,000-56,000,000"));
        }
        assert_eq!(found("chrY").as_deref(), Some("chrY:1-59,373,566"));
        assert_eq!(genome.band_name(genome.search("9P21").unwrap()), "9p21.3-p21.1");
        assert_eq!(genome.band_name(genome.search("egfr").unwrap()), "7p11.2");
        assert_eq!((found("7:x-y"), found("99"), found("")), (None, None, None));
    }
}
