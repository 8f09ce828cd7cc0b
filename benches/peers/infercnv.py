"""Prints the seconds that infercnvpy takes from a cohort's files to its profiles, after its imports."""

import sys
import time
from pathlib import Path

import anndata
import infercnvpy
import pandas as pd
import scanpy

cohort = Path(sys.argv[1])
start = time.perf_counter()
counts = pd.read_csv(cohort / "expression.tsv.gz", sep="\t", index_col=0)
genes = pd.read_csv(cohort / "genes.tsv", sep="\t", index_col=0, dtype={"chr": str})
samples = pd.read_csv(cohort / "samples.tsv", sep="\t", index_col=0)
genes["chromosome"] = "chr" + genes["chr"]
data = anndata.AnnData(counts.loc[genes.index].T.astype("float32"), obs=samples.loc[counts.columns], var=genes)
scanpy.pp.normalize_total(data, target_sum=1e6)
scanpy.pp.log1p(data)
infercnvpy.tl.infercnv(data, reference_key="group", reference_cat=["normal"])
print(time.perf_counter() - start)
