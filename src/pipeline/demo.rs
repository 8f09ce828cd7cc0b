use crate::formats::MemorySource;
use crate::simulate;

crate::choices! {
    /// A built-in example.
    Demo {
        /// Nine kidney cancers and eight normal kidneys (real expression arrays, GSE781)
        Kidney = "kidney",
        /// An array-CGH slide with a known spatial bias (simulated)
        Slide = "slide",
        /// A cohort with RNA, DNA and survival (simulated)
        Cohort = "cohort",
    }
}

impl Demo {
    /// Its files, which are analysed like any others.
    pub fn files(self) -> Vec<MemorySource> {
        let simulated = match self {
            Self::Slide => simulate::slide::demo_files(),
            Self::Cohort => simulate::cohort::demo_files(),
            Self::Kidney => {
                return vec![
                    MemorySource::new("kidney.tsv.gz", include_bytes!("../../assets/demo/kidney.tsv.gz")),
                    MemorySource::new("kidney_samples.tsv", include_bytes!("../../assets/demo/kidney_samples.tsv")),
                ];
            }
        };
        simulated.into_iter().map(|(name, bytes)| MemorySource::new(name, bytes)).collect()
    }
}
