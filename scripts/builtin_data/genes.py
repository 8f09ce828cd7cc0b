"""Human and mouse genes: positions, ids and former names."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import packing
import pandas as pd

CODING, IMMUNE_RECEPTOR, LONG_NONCODING, PSEUDOGENE, SMALL_RNA = range(5)
SMALL_RNA_BIOTYPES = {"miRNA", "misc_RNA", "snRNA", "snoRNA", "rRNA", "scaRNA", "ribozyme", "sRNA", "scRNA", "vaultRNA"}


class Locus(NamedTuple):
    """1-based and closed; chromosomes count from 1 in genome order, and 0 means absent from the build."""

    chromosome: int = 0
    start: int = 0
    end: int = 0


@dataclass
class Gene:
    """One gene across the builds of a species. Its first Ensembl id is the newest."""

    symbol: str
    kind: int
    ensembl: list[str]
    loci: list[Locus]
    approved: bool
    entrez: int = 0
    former: set[str] = field(default_factory=set)
    aliases: set[str] = field(default_factory=set)


def kind_of(biotype: str) -> int:
    """Ensembl's forty biotypes, as the five classes that the product tells apart."""
    if biotype == "protein_coding":
        return CODING
    if biotype.startswith(("IG_", "TR_")):
        return IMMUNE_RECEPTOR
    if "pseudogene" in biotype:
        return PSEUDOGENE
    return SMALL_RNA if biotype in SMALL_RNA_BIOTYPES else LONG_NONCODING


def read_build(table: pd.DataFrame, autosomes: int) -> list[Gene]:
    """The genes on a build's assembled chromosomes."""
    chromosomes = {str(name): rank for rank, name in enumerate([*range(1, autosomes + 1), "X", "Y"], 1)}
    genes = []
    for ensembl, row in table.astype(object).groupby(level=0).first().to_dict("index").items():
        if str(row["Chromosome"]) not in chromosomes:
            continue
        text = {column: value for column, value in row.items() if isinstance(value, str)}
        symbol = text.get("Approved symbol", row["gene_name"])
        locus = Locus(chromosomes[str(row["Chromosome"])], row["Start"] + 1, row["End"])
        gene = Gene(symbol, kind_of(row["gene_biotype"]), [ensembl], [locus], "Approved symbol" in text)
        gene.entrez = int(text.get("Entrez", "0").split(";")[0])
        gene.former = {row["gene_name"], *text.get("Previous symbols", "").split(", ")}
        gene.aliases = set(text.get("Alias symbols", "").split(", "))
        genes.append(gene)
    return genes


def unambiguous(genes: list[Gene], claims: Iterable[tuple]) -> dict:
    """Of (name, gene index) pairs, the names that one gene claims, or one protein-coding gene among others."""
    claimants = defaultdict(set)
    for name, index in claims:
        claimants[name].add(index)
    preferred = {name: {i for i in found if genes[i].kind == CODING} or found for name, found in claimants.items()}
    return {name: min(found) for name, found in preferred.items() if name and len(found) == 1}


def add_older_build(genes: list[Gene], older: list[Gene]) -> None:
    """Give each gene its locus on the older build, matching by Ensembl id and, where that changed, by name."""
    by_id = {gene.ensembl[0]: gene for gene in genes}
    older_ids = {gene.ensembl[0] for gene in older}
    renumbered = [(index, gene) for index, gene in enumerate(genes) if gene.ensembl[0] not in older_ids]
    by_name = unambiguous(genes, ((name, i) for i, gene in renumbered for name in {gene.symbol, *gene.former}))
    for old in sorted(older, key=lambda gene: gene.kind):
        gene = by_id.get(old.ensembl[0])
        if gene is None and old.symbol in by_name:
            namesake = genes[by_name[old.symbol]]
            if len(namesake.loci) == 1 and namesake.loci[0].chromosome == old.loci[0].chromosome:
                gene = namesake
                gene.ensembl += old.ensembl
        if gene is None:
            old.loci.insert(0, Locus())
            genes.append(old)
        else:
            gene.loci += old.loci
            gene.former |= old.former | {old.symbol}
    for gene in genes:
        gene.loci += [Locus()] * (2 - len(gene.loci))


def in_genome_order(genes: list[Gene]) -> list[Gene]:
    """Sorted along the newest build, with the genes that it lacks at the end."""
    return sorted(genes, key=lambda gene: (not gene.loci[0].chromosome, gene.loci, gene.ensembl))


def is_placeholder(gene: Gene) -> bool:
    """A pseudogene or small RNA known only by its clone's name or a serial number: many, and hardly ever expressed."""
    return gene.kind >= PSEUDOGENE and bool(re.fullmatch(r"Gm\d+|.*\.\d+", gene.symbol))


def index_by_symbol(genes: list[Gene]) -> dict[str, int]:
    """Current symbols in capitals. Of two genes with one symbol, the better annotated keeps it."""
    claims = defaultdict(list)
    for index, gene in enumerate(genes):
        standing = (not gene.loci[0].chromosome, not gene.approved, gene.kind)
        claims[gene.symbol.upper()].append((standing, index))
    # A family name such as Y_RNA, shared by genes all over the genome, gives no position.
    spread = {symbol: len({genes[i].loci[0].chromosome for _, i in found} - {0}) for symbol, found in claims.items()}
    return {symbol: min(found)[1] for symbol, found in claims.items() if spread[symbol] == 1 or stands_alone(found)}


def stands_alone(claims: list[tuple]) -> bool:
    """Whether one of a few (standing, gene) claims is better than the others."""
    standings = [standing for standing, _ in claims]
    return len(claims) <= 3 and standings.count(min(standings)) == 1


def index_by_ensembl(genes: list[Gene]) -> dict[str, int]:
    """Current and retired Ensembl ids."""
    return {ensembl: index for index, gene in enumerate(genes) for ensembl in gene.ensembl}


def add_ncbi_ids(genes: list[Gene], ncbi: dict[str, pd.DataFrame]) -> None:
    """Give each Entrez id to one gene, by symbol or else by Ensembl id, and note NCBI's newer symbols."""
    symbols = dict(ncbi["gene_info"].itertuples(index=False))
    by_symbol, by_ensembl = index_by_symbol(genes), index_by_ensembl(genes)
    claims = [(entrez, by_symbol.get(symbol.upper())) for entrez, symbol in symbols.items()]
    claims += [(entrez, by_ensembl.get(ensembl)) for entrez, ensembl in ncbi["ensembl"].itertuples(index=False)]
    for gene in genes:
        gene.entrez = 0
    given = set()
    for entrez, index in claims:
        if index is not None and not genes[index].entrez and entrez not in given:
            given.add(entrez)
            genes[index].entrez = entrez
            if not symbols[entrez].startswith("LOC"):
                genes[index].former.add(symbols[entrez])


def synonyms(genes: list[Gene]) -> dict[str, int]:
    """Other names in capitals. A current symbol outranks a former one, which outranks an alias."""
    named = [(i, gene) for i, gene in enumerate(genes) if gene.kind < PSEUDOGENE]
    former = [(name.upper(), index) for index, gene in named for name in gene.former]
    aliases = [(name.upper(), index) for index, gene in named if gene.kind == CODING for name in gene.aliases]
    current = {gene.symbol.upper() for gene in genes}
    used = current | {name for name, _ in former}
    found = unambiguous(genes, (claim for claim in aliases if claim[0] not in used))
    return found | unambiguous(genes, (claim for claim in former if claim[0] not in current))


def accession_number(accession: str) -> int:
    """The digits of an Ensembl id."""
    return int(accession[-11:])


def pack(genes: list[Gene]) -> bytes:
    """The table that every lookup needs. A gene that does not own its symbol is stored without one."""
    owners = {index for index in index_by_symbol(genes).values() if not is_placeholder(genes[index])}
    retired = {accession_number(old): index for index, gene in enumerate(genes) for old in gene.ensembl[1:]}
    content = packing.lines(gene.symbol if index in owners else "" for index, gene in enumerate(genes))
    content += packing.integers(gene.kind for gene in genes)
    content += packing.steps(accession_number(gene.ensembl[0]) for gene in genes)
    content += packing.numbered(retired)
    content += packing.varint(len(genes[0].loci))
    # Each build is stored as its difference from the one before, which changes little from gene to gene.
    before = [Locus()] * len(genes)
    for loci in zip(*(gene.loci for gene in genes), strict=True):
        pairs = [(locus, earlier) for locus, earlier in zip(loci, before, strict=True) if locus.chromosome]
        content += packing.integers(locus.chromosome for locus in loci)
        content += packing.steps(locus.start - earlier.start for locus, earlier in pairs)
        content += packing.integers(locus.end - locus.start - (earlier.end - earlier.start) for locus, earlier in pairs)
        before = loci
    return content


def pack_entrez(genes: list[Gene]) -> bytes:
    """Entrez ids that point at one gene."""
    return packing.numbered(unambiguous(genes, ((gene.entrez, index) for index, gene in enumerate(genes))))


def pack_transcripts(genes: list[Gene], tables: list[pd.DataFrame], refseq: dict[str, int]) -> bytes:
    """Ensembl, NM_ and NR_ transcripts of protein-coding genes. The first table that has a transcript decides."""
    coding = {ensembl: index for ensembl, index in index_by_ensembl(genes).items() if genes[index].kind == CODING}
    ensembl, accessions = {}, {}
    for table in reversed(tables):
        for transcript, gene, accession in table[["gene_id", "NCBI Transcript ID"]].itertuples():
            if gene in coding:
                ensembl[accession_number(transcript)] = coding[gene]
                if isinstance(accession, str):
                    accessions[accession.split(".")[0]] = coding[gene]
    accessions |= refseq
    content = packing.numbered(ensembl)
    for prefix in ("NM_", "NR_"):
        content += packing.numbered({int(name[3:]): i for name, i in accessions.items() if name.startswith(prefix)})
    return content
