"""Squared dosage error, calibration and switch errors of a phased or imputed VCF."""

import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tests.bench.impute_inputs import Haplotypes, read_haplotypes

MAF_CLASSES = {"rare": (0, 0.01), "low": (0.01, 0.05), "common": (0.05, 0.5)}
Metrics = dict[str, float]


def query_field(path: Path, field: str) -> dict[int, bytes]:
    """Maps each position to the space-separated values of the FORMAT field."""
    # Beagle's header declares no contig, for which bcftools prints a warning.
    command = ["bcftools", "query", "-f", f"%POS\\t[%{field} ]\\n", str(path)]
    text = subprocess.run(command, check=True, capture_output=True).stdout
    rows = (line.split(b"\t") for line in text.splitlines())
    return {int(position): values for position, values in rows}


def compute_dosage_metrics(
    counts: NDArray[np.float64], dosages: NDArray[np.float64], frequencies: NDArray[np.float64]
) -> Metrics:
    """Mean squared error x1000 by panel MAF, and the outcomes of rare calls of 0.85 to 0.95."""
    mafs = np.minimum(frequencies, 1 - frequencies)
    site_errors = ((counts - dosages) ** 2).mean(axis=1)
    metrics = {
        name: 1000 * float(site_errors[(mafs > lower) & (mafs <= upper)].mean())
        for name, (lower, upper) in MAF_CLASSES.items()
    }
    is_rare = mafs <= MAF_CLASSES["rare"][1]
    major_homozygote = np.where(frequencies[is_rare] > 0.5, 2, 0)[:, None]
    minor_dosages = np.abs(dosages[is_rare] - major_homozygote).round(6)
    is_call = (minor_dosages >= 0.85) & (minor_dosages <= 0.95)
    metrics["rare_calls"] = int(is_call.sum())
    metrics["correct_rare_calls"] = int((is_call & (counts[is_rare] != major_homozygote)).sum())
    return metrics


def count_switches(truth: NDArray[np.uint8], estimate: NDArray[np.uint8]) -> tuple[int, int]:
    """The numbers of switch errors and of pairs of consecutive heterozygotes."""
    switch_count = pair_count = 0
    for true, estimated in zip(truth.swapaxes(0, 1), estimate.swapaxes(0, 1), strict=True):
        is_flipped = (true[:, 0] != estimated[:, 0])[true[:, 0] != true[:, 1]]
        is_switch = np.diff(is_flipped)
        switch_count += int(is_switch.sum())
        pair_count += len(is_switch)
    return switch_count, pair_count


@dataclass(frozen=True)
class Scorer:
    """Scores results against the files of `write_case` in `directory`."""

    directory: Path

    @cached_property
    def typed(self) -> Haplotypes:
        return read_haplotypes(self.directory / "phased.vcf.gz")

    def score_dosages(self, path: Path) -> Metrics:
        """Scores the untyped sites. A site that is absent from `path` raises KeyError."""
        truth = read_haplotypes(self.directory / "truth.vcf.gz")
        is_untyped = ~np.isin(truth.positions, self.typed.positions)
        untyped = truth.select_sites(is_untyped)
        rows = query_field(path, "DS")
        dosages = np.loadtxt([rows[position] for position in untyped.positions.tolist()])
        frequencies = np.load(self.directory / "frequencies.npy")[is_untyped]
        counts = untyped.alleles.sum(axis=2, dtype=np.float64)
        metrics = compute_dosage_metrics(counts, dosages, frequencies)
        return metrics | {"genotypes": truth.alleles.size // 2}

    def score_phase(self, path: Path) -> Metrics:
        """Scores the typed sites, with and without those that are singletons in the targets."""
        rows, truth = query_field(path, "GT"), self.typed.alleles
        text = b"".join(rows[position] for position in self.typed.positions.tolist())
        estimate = (np.frombuffer(text, np.uint8)[::2] - np.uint8(ord("0"))).reshape(truth.shape)
        if not np.array_equal(estimate.sum(axis=2), truth.sum(axis=2)):
            raise ValueError(f"{path}: the typed genotypes differ from the input's")
        switch_count, pair_count = count_switches(truth, estimate)
        is_shared = self.typed.compute_mafs() * 2 * truth.shape[1] > 1.5
        return {
            "switches": switch_count,
            "heterozygote_pairs": pair_count,
            "non_singleton_switches": count_switches(truth[is_shared], estimate[is_shared])[0],
        }
