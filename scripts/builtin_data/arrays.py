"""Affymetrix probe maps and the demo cohort, both mostly from GEO series GSE781."""

import io
import re

import numpy as np
import pandas as pd
from genes import Gene

ONE_LOCUS = 1_000_000


def soft_records(soft: str) -> dict[str, tuple[str, pd.DataFrame]]:
    """Each platform and sample of a SOFT family file, as its header and its table."""
    pattern = r"^\^(?:PLATFORM|SAMPLE) = (\w+)\n(.*?)^!\w+_table_begin\n(.*?)^!\w+_table_end"
    return {
        accession: (header, pd.read_csv(io.StringIO(table), sep="\t", index_col=0, dtype=str, quoting=3))
        for accession, header, table in re.findall(pattern, soft, re.MULTILINE | re.DOTALL)
    }


def probe_targets(records: dict, u95_table: str, accessions: pd.DataFrame) -> dict[str, list[int]]:
    """The Entrez ids that each probe set of U95Av2, U133A and U133B measures."""
    u95 = dict(line.split("\t") for line in u95_table.splitlines())
    known = accessions[accessions.name.isin(u95.values())].groupby("name").entrez.agg(list)
    targets = {probe: known[accession] for probe, accession in u95.items() if accession in known}
    for platform in ("GPL96", "GPL97"):
        for probe, listed in records[platform][1].ENTREZ_GENE_ID.dropna().items():
            targets[probe] = [int(entrez) for entrez in listed.split("///")]
    return targets


def probe_map(genes: list[Gene], by_entrez: dict[int, int], targets: dict[str, list[int]]) -> dict[str, int]:
    """Probe sets, in capitals, that measure one locus. The others would carry one region's dosage to another."""
    probes = {}
    for probe, listed in targets.items():
        found = sorted((genes[by_entrez[entrez]].kind, by_entrez[entrez]) for entrez in listed if entrez in by_entrez)
        if not found or probe.startswith("AFFX"):
            continue
        loci = [genes[index].loci[0] for kind, index in found if kind == found[0][0]]
        if loci[0].chromosome == loci[-1].chromosome and loci[-1].start - loci[0].start <= ONE_LOCUS:
            probes[probe.upper()] = found[0][1]
    return probes


def demo(records: dict, probes: dict[str, int]) -> tuple[str, str]:
    """The U133A arrays as a log2 matrix of the probe sets that can be placed, and their sample sheet."""
    columns, sheet = {}, []
    for accession, (header, table) in records.items():
        if "!Sample_platform_id = GPL96" not in header:
            continue
        name = re.search(r"!Sample_title = (\w+)", header)[1]
        age, sex = re.search(r"Age = (\d+); Gender = (\w+)", header).groups()
        # The titles of N2 to N4 say carcinoma; the source field has them right.
        group = "normal" if re.search(r"!Sample_source_name_ch1 = .*normal tissue", header) else "tumour"
        grade = re.search(r"Fuhrman Grade = (\d)", header)[1] if group == "tumour" else "NA"
        columns[name] = np.log2(table.VALUE.astype(float).clip(lower=1))
        sheet.append((name, group, f"P{name[1:]}", sex.lower(), age, grade, accession))
    sheet = pd.DataFrame(sorted(sheet), columns=["sample", "group", "patient", "sex", "age", "grade", "geo_accession"])
    matrix = pd.DataFrame(columns)[sheet["sample"]].rename_axis("probe")
    matrix = matrix[matrix.index.str.upper().isin(probes)]
    layout = {"sep": "\t", "lineterminator": "\n"}
    return matrix.to_csv(float_format="%.1f", **layout), sheet.to_csv(index=False, **layout)
