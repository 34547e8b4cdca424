"""Prints the tables of docs/accuracy-paper.md from scored runs.

python -m tests.bench.accuracy_paper NAME=PREFIX ...
"""

import csv
import gzip
import sys
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tests.bench.timing import print_table

Columns = dict[str, NDArray[np.float64]]
STATISTICS = ("iqs", "r2", "concordance", "beagle_r2", "info")
MIN_DISAGREEMENT = 0.2


def read_rows(path: str) -> Iterator[dict[str, str]]:
    with gzip.open(path, "rt") as file:
        yield from csv.DictReader(file, delimiter="\t")


def get_site_key(row: dict[str, str]) -> tuple[str, ...]:
    return (row["#chrom"], row["pos"], row["ref"], row["alt"])


def read_run(prefix: str) -> Columns:
    """The imputed variants that are polymorphic in the truth."""
    max_r2 = {get_site_key(row): row["max_r2"] for row in read_rows(f"{prefix}.ld.tsv.gz")}
    rows = [row for row in read_rows(f"{prefix}.variants.tsv.gz") if row["iqs"] != "NA"]
    for row in rows:
        row["max_r2"] = max_r2.get(get_site_key(row), "NA").replace("NA", "nan")
        row["info"] = row["info"] if float(row["imputed_maf"]) > 0 else "0"
    names = (*STATISTICS, "maf", "max_r2")
    return {name: np.array([float(row[name]) for row in rows]) for name in names}


def format_means(run: Columns, lower: float, upper: float) -> list[str]:
    selected = (run["maf"] > lower) & (run["maf"] <= upper)
    return [f"{selected.sum():,}", *(f"{run[name][selected].mean():.3f}" for name in STATISTICS)]


def count_disagreements(run: Columns) -> list[str]:
    difference, uncommon = run["r2"] - run["iqs"], run["maf"] <= 0.05
    counts = [
        (difference > MIN_DISAGREEMENT) & uncommon,
        (difference < -MIN_DISAGREEMENT) & uncommon,
        (np.abs(difference) > MIN_DISAGREEMENT) & ~uncommon,
        run["iqs"] > run["concordance"],
    ]
    return [f"{selected.sum():,}" for selected in counts]


def format_iqs_by_tagging(run: Columns) -> list[str]:
    common, perfect = run["maf"] > 0.05, run["max_r2"] > 0.99
    groups = [common & (run["max_r2"] <= 0.5), common & perfect, (run["maf"] <= 0.01) & perfect]
    return [
        f"{run['iqs'][selected].mean():.2f} ± {run['iqs'][selected].std(ddof=1):.2f}"
        for selected in groups
    ]


def main(arguments: list[str]) -> None:
    runs = {name: read_run(prefix) for name, prefix in (label.split("=", 1) for label in arguments)}
    titles = ["Variants", "IQS", "r²", "Concordance", "BEAGLE R²", "INFO"]
    for name, lower, upper in (
        ("Rare", 0, 0.01),
        ("Low-frequency", 0.01, 0.05),
        ("Common", 0.05, 1),
    ):
        print_table(
            [name, *titles],
            ([label, *format_means(run, lower, upper)] for label, run in runs.items()),
        )
    disagreement_titles = [
        "MAF ≤ 5%: r² higher",
        "MAF ≤ 5%: IQS higher",
        "Common: either",
        "IQS above concordance",
    ]
    print_table(
        ["Run", *disagreement_titles],
        ([label, *count_disagreements(run)] for label, run in runs.items()),
    )
    tagging_titles = ["Common, max r² ≤ 0.5", "Common, max r² > 0.99", "Rare, max r² > 0.99"]
    print_table(
        ["Run", *tagging_titles],
        ([label, *format_iqs_by_tagging(run)] for label, run in runs.items()),
    )


if __name__ == "__main__":
    main(sys.argv[1:])
