"""Prints the seconds that CNVkit's fastest segmenter takes on a table of probes, after reading it."""

import sys
import time

import pandas as pd
from cnvlib.cnary import CopyNumArray
from cnvlib.segmentation import do_segmentation

probes = pd.read_csv(sys.argv[1], sep="\t", dtype={"chrom": str})
columns = {"chromosome": probes["chrom"], "start": probes["position"], "end": probes["position"] + 1, "gene": "-"}
bins = CopyNumArray(pd.DataFrame({**columns, "log2": probes["log2"], "depth": 1.0, "weight": 1.0}))
start = time.perf_counter()
do_segmentation(bins, "haar")
print(time.perf_counter() - start)
