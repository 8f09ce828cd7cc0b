use super::*;

pub const MATRIX: &str = "gene\tA\tB\nTP53\t100\t250\nEGFR\t30\t4000\nMYC\t0\t60\n";
const READ: &str = "TP53 EGFR MYC | A: 100 30 0 | B: 250 4000 60";

pub const LAYOUTS: [&str; 8] = [
    MATRIX,
    "\"A\" \"B\"\n\"TP53\" 100 250\n\"EGFR\" 30 4000\n\"MYC\" 0 60\n",
    "\"\",\"symbol\",\"A\",\"B\"\n\"1\",\"TP53\",100,250\n\"2\",\"EGFR\",30,4000\n\"3\",\"MYC\",0,60\n",
    "Hugo_Symbol\tEntrez_Gene_Id\tA\tB\nTP53\t7157\t100\t250\nEGFR\t1956\t30\t4000\nMYC\t4609\t0\t60\n\
     Total\t\t130\t4310\n",
    "sample\tTP53\tEGFR\tMYC\nA\t100\t30\t0\nB\t250\t4000\t60\n",
    "#1.2\n3\t2\nName\tDescription\tA\tB\nTP53\tna\t100\t250\nEGFR\tna\t30\t4000\nMYC\tna\t0\t60\n",
    "#1.3\n3\t2\t1\t1\nid\tsize\tA\tB\ndose\tna\t1\t2\nTP53\t5\t100\t250\nEGFR\t6\t30\t4000\nMYC\t7\t0\t60\n",
    "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\tA\tB\n\
     TP53\t17;17\t5;50\t9;90\t-;-\t46\t100\t250\n\
     EGFR\t7\t1\t9\t+\t9\t30\t4000\nMYC\t8\t1\t9\t+\t9\t0\t60\n",
];

pub const SERIES: &str = "!Series_title\t\"A 5\" study\"\n!Sample_geo_accession\t\"GSM1\"\t\"GSM2\"\n\
    !Sample_characteristics_ch1\t\"disease: carcinoma\"\t\"disease: carcinoma\"\n\
    !Sample_characteristics_ch1\t\"tissue: Tumor\"\t\"tissue: Non-Tumor\"\n!Sample_platform_id\t\"GPL9\"\t\"GPL9\"\n\
    !series_matrix_table_begin\n\"ID_REF\"\t\"GSM1\"\t\"GSM2\"\n\"1_at\"\t7.5\t8\n\"2_at\"\t9\tnull\n\
     !series_matrix_table_end\n";

pub const FAMILY: &str = "^PLATFORM = GPL9\n!platform_table_begin\nID\tGene Symbol\n1_at\tTP53\n2_at\tA /// B\n\
    !platform_table_end\n^SAMPLE = GSM1\n!Sample_source_name_ch1 = carcinoma\n!Sample_platform_id = GPL9\n\
    !sample_table_begin\nID_REF\tVALUE\tABS_CALL\n1_at\t7.5\tP\n2_at\t9\tP\n!sample_table_end\n^SAMPLE = GSM2\n\
    !Sample_source_name_ch1 = normal\n!Sample_platform_id = GPL9\n!sample_table_begin\nID_REF\tVALUE\n2_at\t\n1_at\t8\n\
    !sample_table_end\n";

pub const GTF: &str = "#!genome-build GRCh37\n\
     17\th\texon\t50\t90\t.\t-\t.\tgene_id \"G1\"; transcript_id \"T1\"; gene_name \"TP53\";\n\
    17\th\texon\t5\t9\t.\t-\t.\tgene_id \"G1\"; transcript_id \"T1\"; gene_name \"TP53\";\n";

#[test]
fn every_layout_of_a_matrix_reads_the_same() {
    for layout in LAYOUTS {
        let inputs = load(&[("m", layout)], &[]).unwrap_or_else(|problem| panic!("{layout}: {problem}"));
        assert_eq!(expression(&inputs), READ, "{layout}");
    }
    for packed in [gzip(MATRIX), workbook(&[MATRIX]), zip(&[("m.tsv", MATRIX.as_bytes()), ("__MACOSX/._m.tsv", b"\0")])]
    {
        assert_eq!(expression(&load_bytes(&[("m", &packed)], &[]).unwrap()), READ);
    }
}

#[test]
fn a_workbook_may_hold_the_sheet_too() {
    let book = workbook(&["Read me first", MATRIX, "sample\tgroup\nA\tnormal\nB\t\n"]);
    let inputs = load_bytes(&[("book.xlsx", &book)], &[]).unwrap();
    assert_eq!((expression(&inputs).as_str(), inputs.sheet.info("A").is_normal), (READ, true));
}

#[test]
fn a_cell_reference_beyond_any_sheet_is_no_crash() {
    let parts = workbook_parts(&[MATRIX])
        .into_iter()
        .map(|(name, xml)| (name, xml.replace(r#"r="C3""#, r#"r="ZZZZZZZZZ99999999999""#)));
    let parts: Vec<(String, String)> = parts.collect();
    let book = zip(&parts.iter().map(|(name, xml)| (name.as_str(), xml.as_bytes())).collect::<Vec<_>>());
    assert!(load_bytes(&[("book.xlsx", &book)], &[]).is_err());
}

#[test]
fn each_counter_gives_one_sample_and_no_tallies() {
    for (name, content) in [
        ("A.txt", "Counts of 3 May\nTP53\t100\nEGFR\t30\nTotal\t130\n"),
        ("A.htseq.counts", "TP53\t100\nEGFR\t30\n__no_feature\t9\n"),
        ("A_ReadsPerGene.out.tab", "N_unmapped\t9\t9\t9\nN_noFeature\t5\t6\t7\nTP53\t100\t1\t99\nEGFR\t30\t2\t28\n"),
        ("A/quant.sf", "Name\tLength\tEffectiveLength\tTPM\tNumReads\nTP53\t9\t8\t1.5\t100\nEGFR\t9\t8\t2.5\t30\n"),
        ("A/abundance.tsv", "target_id\tlength\teff_length\test_counts\ttpm\nTP53\t9\t8\t100\t1\nEGFR\t9\t8\t30\t2\n"),
        (
            "A.genes.results",
            "gene_id\ttranscript_id(s)\tlength\texpected_count\tTPM\nTP53\ta,b\t9\t100\t1\nEGFR\tc\t9\t30\t2\n",
        ),
        (
            "A.rna_seq.augmented_star_gene_counts.tsv",
            "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\ttpm_unstranded\n\
             N_unmapped\t\t\t9\t9\t\nTP53\tTP53\tcoding\t100\t1\t2.5\nEGFR\tEGFR\tcoding\t30\t1\t3.5\n",
        ),
    ] {
        assert_eq!(expression(&load(&[(name, content)], &[]).unwrap()), "TP53 EGFR | A: 100 30", "{name}");
    }
}

#[test]
fn a_gdc_download_is_named_by_its_sheet_and_units_are_not_mixed() {
    let download = gzip(tar(&[
        ("MANIFEST.txt", b"id\tfilename\tmd5\n"),
        ("b/2.htseq.counts.gz", &gzip("ENSG2.1\t7\nENSG1.2\t50\nENSG3.1\t1\n")),
        ("a/1.htseq.counts.gz", &gzip("ENSG1.1\t100\nENSG2.1\t30\n")),
        ("c/3.FPKM.txt.gz", &gzip("ENSG1.1\t100.5\nENSG2.1\t3.5\n")),
    ]));
    let sheet = "File ID\tFile Name\tCase ID\tSample ID\tSample Type\na\t1.htseq.counts.gz\tP\tP-1\tPrimary Tumor\n\
                 b\t2.htseq.counts.gz\tP\tP-2\tSolid Tissue Normal\nc\t3.FPKM.txt.gz\tP\tP-1\tPrimary Tumor\n";
    let inputs = load_bytes(&[("gdc.tar.gz", &download), ("sheet.tsv", sheet.as_bytes())], &[]).unwrap();
    assert_eq!(expression(&inputs), "ENSG1.1 ENSG2.1 ENSG3.1 | P-1: 100 30 NaN | P-2: 50 7 1");
    assert!(inputs.sheet.info("P-2").is_normal);
    assert_noted(&inputs, "left out: 3.FPKM.txt.gz");
}

#[test]
fn unnamed_tpm_is_not_merged_with_counts_but_estimated_counts_are() {
    let column = |name: &str, values: [f32; 4]| {
        let rows = ["TP53", "EGFR", "MYC", "CDK4"].iter().zip(values).map(|(id, value)| format!("{id}\t{value}\n"));
        format!("gene\t{name}\n{}", rows.collect::<String>())
    };
    let (counts, estimated) = (column("A", [900.0, 40.0, 3.0, 1.0]), column("B", [812.5, 37.25, 2.5, 4.0]));
    let (tpm, other_tpm) = (column("C", [90.5, 4.25, 0.25, 0.5]), column("D", [80.5, 5.25, 1.25, 1.5]));
    let samples = |inputs: &Inputs| inputs.expression.as_ref().unwrap().samples.join(" ");

    let mixed = load(&[("a", &counts), ("b", &estimated), ("c", &tpm)], &[]).unwrap();
    assert_eq!(samples(&mixed), "A B");
    assert_noted(&mixed, "left out: c (TPM or the like)");
    assert_eq!(samples(&load(&[("c", &tpm), ("d", &other_tpm)], &[]).unwrap()), "C D");
}

#[test]
fn samples_of_one_name_are_kept_apart_and_counted_once() {
    let inputs = load(&[("m", "gene\tA\tA\nTP53\t100\t250\nEGFR\t30\t40\n")], &[]).unwrap();
    assert_eq!(expression(&inputs), "TP53 EGFR | A: 100 30 | A (2): 250 40");
    assert!(inputs.sheet.info("A (2)").is_left_out);
}

#[test]
fn geo_files_bring_their_own_sheet() {
    for content in [SERIES, FAMILY] {
        let inputs = load(&[("g", content)], &[]).unwrap();
        assert_eq!(expression(&inputs), "1_at 2_at | GSM1: 7.5 9 | GSM2: 8 NaN");
        assert_eq!(inputs.sheet.rows.values().map(|info| info.is_normal).collect_vec(), [false, true]);
        assert_eq!(inputs.expression.unwrap().platform.as_deref(), Some("GPL9"));
    }
    let genes = load(&[("g", FAMILY)], &[]).unwrap().annotation.genes;
    assert_eq!(genes.into_iter().collect_vec(), [("1_at".into(), "TP53".into())]);
    let cut = SERIES.replace("!series_matrix_table_end\n", "");
    assert!(problem(load(&[("g", &cut)], &[])).message.contains("stops in the middle"));
    assert!(problem(load(&[("g", &SERIES.replace('\t', ","))], &[])).message.contains("lost its tabs"));
    let empty = SERIES.replace("\"1_at\"\t7.5\t8\n\"2_at\"\t9\tnull\n", "");
    assert!(problem(load(&[("g", &empty)], &[])).message.contains("supplementary file"));
    let inputs = load(&[("g", &empty), ("m", &MATRIX.replace("\tA\tB", "\tGSM1\tGSM2"))], &[]).unwrap();
    assert!(inputs.sheet.info("GSM2").is_normal);
}

#[test]
fn positions_come_from_any_table_of_them() {
    for positions in [
        GTF,
        "chr17\t4\t90\ttp53\t0\t-\nchr7\t0\t9\tEGFR\t0\t+\n",
        "TP53\tchr17\t5\t90\nEGFR\tchr7\t1\t9\n",
        "Gene name,Chromosome/scaffold name,Gene start (bp),Gene end (bp)\nTP53,17,5,90\nEGFR,GL0001.1,1,9\n",
    ] {
        let inputs = load(&[("m", MATRIX), ("p", positions)], &[]).unwrap();
        assert_eq!(
            inputs.annotation.positions.get("TP53").map(ToString::to_string).as_deref(),
            Some("chr17:5-90"),
            "{positions}"
        );
    }
    assert_eq!(load(&[("m", MATRIX), ("p", GTF)], &[]).unwrap().build, Some(Build::Hg19));
    assert_eq!(load(&[("m", LAYOUTS[7])], &[]).unwrap().annotation.positions["TP53"].to_string(), "chr17:5-90");
}

#[test]
fn the_user_can_correct_columns_and_the_header() {
    let flags = [("skip-columns", "m=B"), ("kind", "expression")];
    assert_eq!(expression(&load(&[("m", MATRIX)], &flags).unwrap()), "TP53 EGFR MYC | A: 100 30 0");
    assert!(problem(load(&[("m", MATRIX)], &[("id-column", "m=probe")])).message.contains("no column \"probe\""));
    let numbered = "study\t101\t102\nTP53\t100\t250\nEGFR\t30\t40\n";
    let answer = &problem(load(&[("m", numbered)], &[])).answers[0];
    let inputs = load(&[("m", numbered)], &[(&answer.flag, &answer.value)]).unwrap();
    assert_eq!(expression(&inputs), "TP53 EGFR | 101: 100 30 | 102: 250 40");
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let cut = gzip(MATRIX.repeat(50));
    for (content, expected) in [
        (&gzip("BAM\x01....")[..], "a BAM file"),
        (b"@read\nACGT\n+\nIIII\n", "a FASTQ file"),
        (b"@HD\tVN:1.6\nread\t0\tchr1\t5\n", "a SAM file"),
        (b"[CEL]\nVersion=3\n", "CEL file"),
        (b"IDAT\x03\0\0\0", "IDAT file"),
        (b"<!DOCTYPE html><title>404</title>", "a web page"),
        (b"", "an empty file"),
        (&cut[..cut.len() / 2], "interrupted download"),
        (b"gene\tA\tB\n", "no rows of data"),
        (b"A\tB\n0\t1\n0\t70\n", "no column of gene or probe ids"),
        (b"position\tlogratio\n5\t0.1\n9\t0.2\n", "no columns of chromosomes"),
    ] {
        let problem = problem(load_bytes(&[("m", MATRIX.as_bytes()), ("other", content)], &[]));
        assert!(problem.to_string().starts_with("other: ") && problem.message.contains(expected), "{problem}");
    }
    assert!(
        problem(load(&[("s", "sample\tgroup\nA\tnormal\n")], &[]))
            .message
            .contains("no measurements in s (Sample sheet")
    );
}

#[test]
fn facts_beside_samples_in_rows_keep_their_headings() {
    let table =
        "sample\tdescription\tsite\tTP53\tEGFR\tMYC\nA\tfirst\tliver\t100\t30\t0\nB\tsecond\tlung\t250\t4000\t60\n";
    let inputs = load(&[("m", table)], &[("kind", "m=expression")]).unwrap();
    assert_eq!((expression(&inputs).as_str(), inputs.sheet.cell("B", "site")), (READ, Some("lung")));
}
