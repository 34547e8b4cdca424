"""Simulation of admixed cohorts, injection of genotype errors, and evaluation of calls."""

import gzip
import json
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from tests.bench.ancestry_sources import Sources
from tests.bench.timing import run_once

# Modifies one site's calls in place. Each sample is a row of four bytes, such as "0|1" and a tab.
Perturbation = Callable[[np.ndarray], None]
CALIBRATION_STEP = 20  # Neighbouring sites have nearly the same posteriors.


def join_command(*arguments: object) -> str:
    return shlex.join(map(str, arguments))


@dataclass(frozen=True)
class AdmixedCohort:
    """The outputs of `imputiq-admix simulate --out case` in `directory`."""

    sources: Sources
    directory: Path

    @property
    def map_option(self) -> list[object]:
        return ["--map", self.sources.genetic_map] if self.sources.genetic_map else []

    def simulate(self, mix: str, generations: int, sample_count: int, seed: int) -> None:
        command: list[object] = ["imputiq-admix", "simulate", "--out", "case", "--threads", 1]
        command += ["--haplotypes", self.sources.haplotypes]
        command += ["--populations", self.sources.populations, *self.map_option]
        command += [
            "--mix",
            mix,
            "--generations",
            generations,
            "--people",
            sample_count,
            "--seed",
            seed,
        ]
        run_once(join_command(*command), self.directory)

    def read_summary(self, prefix: str) -> dict[str, Any]:
        return json.loads((self.directory / f"{prefix}.summary.json").read_text())

    def read_lines(self, name: str) -> Iterator[bytes]:
        with gzip.open(self.directory / name) as file:
            yield from file

    def write_perturbed(self, perturb: Perturbation) -> str:
        """Writes a perturbed copy of the genotypes, and returns its name."""
        with gzip.open(self.directory / "spoiled.vcf.gz", "wb", compresslevel=1) as out:
            for line in self.read_lines("case.admixed.vcf.gz"):
                if not line.startswith(b"#"):
                    *site, text = line.split(b"\t", 9)
                    calls = np.frombuffer(text, np.uint8).reshape(-1, 4).copy()
                    perturb(calls)
                    line = b"\t".join([*site, calls.tobytes()])
                out.write(line)
        return "spoiled.vcf.gz"

    def measure_diploid_accuracy(self, calls: str) -> float:
        files = ["--truth", "case.truth.tsv", "--sites", "case.sites.tsv", "--calls", calls]
        run_once(
            join_command("imputiq-admix", "evaluate", "--out", "score", *files), self.directory
        )
        return self.read_summary("score")["accuracy"]["diploid"]

    def collect_calibration_outcomes(self, posteriors: str) -> list[bool]:
        """Whether each haplotype call with a posterior of 0.87 to 0.93 is correct."""
        tracts = defaultdict(list)
        for row in (self.directory / "case.truth.tsv").read_text().splitlines()[1:]:
            sample, haplotype, _, _, end, population = row.split("\t")
            tracts[sample, int(haplotype)].append((int(end), population))
        names = sorted(
            {population for own_tracts in tracts.values() for _, population in own_tracts}
        )
        rows = (line for line in self.read_lines(posteriors) if not line.startswith(b"##"))
        samples = next(rows).decode().split()[9:]
        outcomes = []
        for line in islice(rows, 0, None, CALIBRATION_STEP):
            columns = line.decode().split()
            for sample, sample_field in zip(samples, columns[9:]):
                _, *fields = sample_field.split(":")
                for haplotype_index in (0, 1):
                    code, probabilities = int(fields[haplotype_index]), fields[2 + haplotype_index]
                    if (
                        probabilities != "."
                        and 0.87 <= float(probabilities.split(",")[code]) <= 0.93
                    ):
                        true_population = next(
                            p
                            for end, p in tracts[sample, haplotype_index]
                            if end >= int(columns[1])
                        )
                        outcomes.append(names[code] == true_population)
        return outcomes


def make_switch_error_injector(sample_count: int, fraction: float) -> Perturbation:
    """Injects a switch error at `fraction` of heterozygotes."""
    generator = np.random.default_rng(1)
    switched = np.zeros(sample_count, bool)

    def perturb(calls: np.ndarray) -> None:
        switched[(calls[:, 0] != calls[:, 2]) & (generator.random(sample_count) < fraction)] ^= True
        calls[switched, :3] = calls[switched, 2::-1]

    return perturb


def erase_phase(calls: np.ndarray) -> None:
    calls[:, 0:3:2] = np.sort(calls[:, 0:3:2])
    calls[:, 1] = ord("/")


def make_missing_call_injector(fraction: float) -> Perturbation:
    generator = np.random.default_rng(1)

    def perturb(calls: np.ndarray) -> None:
        calls[generator.random(len(calls)) < fraction, 0:3:2] = ord(".")

    return perturb
