"""Genes worth labelling on a plot."""

import pandas as pd
from genes import Gene, index_by_ensembl, index_by_symbol

# Model-labelled: well-known targets of amplification and deletion. A list of mutated genes lacks many of them.
AMPLIFIED = """AKT2 AKT3 AR AURKA BCL2L1 CCND1 CCND2 CCND3 CCNE1 CD274 CDK4 CDK6 CRKL E2F3 EGFR ERBB2 FGFR1 FGFR2 GLI2
IGF1R IGF2 IRS2 JUN KDR KIT KLF5 KRAS MCL1 MDM2 MDM4 MET MITF MYB MYC MYCL MYCN NKX2-1 OTX2 PDGFRA PIK3CA REL RICTOR
SOX2 TERT YAP1 ZNF217"""
DELETED = """APC ATM BAP1 BRCA2 BTG1 CDKN1B CDKN2A CDKN2B CDKN2C EBF1 ETV6 IKZF1 MAP2K4 MTAP NF1 NF2 PAX5 PRDM1 PTEN
PTPRD RB1 SMAD4 SMARCB1 STK11 TNFAIP3 TP53 VHL WT1"""


def role_of(functions: pd.Series) -> str:
    """The role that the cancer types agree on."""
    roles = {"suppressor" if "tsg" in function else "oncogene" for function in functions.dropna()}
    return roles.pop() if len(roles) == 1 else "unknown"


def table(genes: list[Gene], drivers: pd.DataFrame) -> str:
    """Lines of symbol, role, and whether the gene is a copy-number target or listed for its mutations."""
    by_ensembl, by_symbol = index_by_ensembl(genes), index_by_symbol(genes)
    listed = {}
    for symbol, rows in drivers.groupby("Symbol"):
        index = by_ensembl.get(rows.Ensembl_Gene_ID.iloc[0], by_symbol.get(symbol))
        listed[genes[index].symbol] = (role_of(rows.Function), "mutation")
    for symbols, role in ((AMPLIFIED, "oncogene"), (DELETED, "suppressor")):
        listed |= {genes[by_symbol[symbol]].symbol: (role, "copy-number") for symbol in symbols.split()}
    return "".join(f"{symbol}\t{role}\t{evidence}\n" for symbol, (role, evidence) in sorted(listed.items()))
