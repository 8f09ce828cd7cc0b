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
