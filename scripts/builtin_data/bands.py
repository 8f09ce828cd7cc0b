"""Cytobands of every built-in assembly."""

import json
import tarfile
from pathlib import Path

FILES = {
    "hg18": "homo-sapiens-GCF_000001405.12",
    "hg19": "homo-sapiens-GCF_000001405.13",
    "hg38": "homo-sapiens-GCF_000001405.26",
    "mm10": "mus-musculus-GCF_000001635.20",
}


def read(package: Path) -> dict[str, list[list[str]]]:
    """Each build's bands as chromosome, arm, name, two drawing positions, start, end, stain and perhaps a shade."""
    with tarfile.open(package) as archive:
        files = {
            build: json.load(archive.extractfile(f"package/dist/data/bands/native/{name}.json"))
            for build, name in FILES.items()
        }
    return {build: [band.split() for band in file["chrBands"]] for build, file in files.items()}


def table(package: Path) -> str:
    """Lines of build, chromosome, start, end, band and stain; 1-based and closed."""
    builds = read(package)
    # The older human files lack many shades, and a band's shade does not depend on the assembly.
    human_stains = {tuple(band[:3]): "".join(band[7:]) for band in builds["hg38"]}
    lines = []
    for build, bands in builds.items():
        ends = {}
        for chromosome, arm, name, _, _, _, end, *stain in bands:
            if name == "ter":  # A one-base stand-in for the short arm that mouse chromosomes lack.
                continue
            shade = "".join(stain) if build == "mm10" else human_stains[chromosome, arm, name]
            lines.append(f"{build}\t{chromosome}\t{ends.get(chromosome, 0) + 1}\t{end}\t{arm}{name}\t{shade}\n")
            ends[chromosome] = int(end)
    return "".join(lines)
