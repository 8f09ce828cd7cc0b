crate::choices! {
    /// How values along the genome become segments.
    Method {
        /// Dosage (expression)
        Dosage = "dosage",
        /// TV segmentation
        Tv = "tv",
        /// Expressogram (expression)
        Expressogram = "expressogram",
        /// CHROMOWAVE (expression)
        Chromowave = "chromowave",
        /// Penalised least squares
        Pls = "pls",
        /// Circular binary segmentation
        Cbs = "cbs",
        /// CGHseg
        Cghseg = "cghseg",
        /// GLAD
        Glad = "glad",
    }
}

impl Method {
    /// Whether it works on expression only. The others are segmenters, which take any profile.
    pub fn needs_expression(self) -> bool {
        matches!(self, Self::Dosage | Self::Expressogram | Self::Chromowave)
    }
}
