"""Tract counts, dosages, breakpoint intervals and the recombination map of imputiq-switch."""

import argparse
import csv
import gzip
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.bench.ancestry import resolve_path
from tests.bench.ancestry_cohorts import (
    AdmixedCohort,
    erase_phase,
    join_command,
    make_switch_error_injector,
)
from tests.bench.ancestry_sources import Sources
from tests.bench.coalescent_cohort import CohortSpecification, Pulse, ensure_cohort
from tests.bench.timing import print_table, run_once

PULSES: list[Pulse] = [
    (7, {"A": 0.8, "B": 0.2}),
    (12, {"B": 0.5, "D": 0.5}),
    (15, {"A": 0.3, "B": 0.4, "D": 0.3}),
]
INPUTS = ["phased", "switched", "ignored", "unphased", "off-panel"]
PHASE_HEADER = [
    *["Cohort", "Input", "Tracts / true", "Dosages, %", "From .msp.tsv, %", "Switch errors, %"],
    *["Interval coverage, %", "Median width, cM"],
]
MAP_HEADER = ["Cohort", "Plain binning", "Map", "Interval coverage, %", "True breakpoints binned"]
SWITCH_ERROR_RATE = 0.02


def read_table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().lstrip("#").splitlines(), delimiter="\t"))


def read_sample_bytes(path: Path, site_column_count: int) -> np.ndarray:
    """The bytes of each data row after its site columns, which must have a constant length."""
    with gzip.open(path) as file:
        lines = [line for line in file if not line.startswith((b"#", b"CHROM"))]
    text = b"".join(line.split(b"\t", site_column_count)[-1] for line in lines)
    return np.frombuffer(text, np.uint8).reshape(len(lines), -1)


def read_alleles(path: Path) -> np.ndarray:
    """By site and haplotype."""
    return read_sample_bytes(path, 9)[:, ::2] == ord("1")


def compute_dosages(alleles: np.ndarray, ancestries: np.ndarray, count: int) -> np.ndarray:
    """By ancestry, site and sample."""
    carried = np.array([alleles & (ancestries == code) for code in range(count)], np.uint8)
    return carried[:, :, ::2] + carried[:, :, 1::2]


@dataclass
class Truth:
    """A simulated cohort of one chromosome, with the files of `imputiq-admix simulate`."""

    name: str
    directory: Path
    genetic_map: Path | None

    def __post_init__(self) -> None:
        sites = np.loadtxt(self.directory / "case.sites.tsv", usecols=(1, 2))
        self.positions, self.cm = sites.T
        self.alleles = read_alleles(self.directory / "case.admixed.vcf.gz")
        self.tracts = read_table(self.directory / "case.truth.tsv")
        self.names = sorted({tract["population"] for tract in self.tracts})
        self.ancestries = np.zeros(self.alleles.shape, np.uint8)
        self.breakpoints: dict[tuple[str, frozenset[str]], list[int]] = defaultdict(list)
        previous = self.tracts[0]
        for tract in self.tracts:
            start, population = int(tract["start"]), tract["population"]
            haplotype = 2 * int(tract["sample"].removeprefix("ADM")) + int(tract["haplotype"])
            first_site = np.searchsorted(self.positions, start)
            self.ancestries[first_site:, haplotype] = self.names.index(population)
            if start > int(previous["start"]):
                pair = frozenset([previous["population"], population])
                self.breakpoints[tract["sample"], pair].append(start)
            previous = tract

    def score_dosages(self, dosages: np.ndarray, sites: slice) -> str:
        """Over the genotypes that are heterozygous for both allele and ancestry."""
        alleles, ancestries = self.alleles[sites], self.ancestries[sites]
        is_scored = alleles[:, ::2] != alleles[:, 1::2]
        is_scored &= ancestries[:, ::2] != ancestries[:, 1::2]
        expected = compute_dosages(alleles, ancestries, len(self.names))
        return f"{100 * (dosages[:, sites] == expected).all(axis=0)[is_scored].mean():.1f}"

    def score_phase(self, alleles: np.ndarray) -> str:
        samples, sites = np.nonzero((self.alleles[:, ::2] != self.alleles[:, 1::2]).T)
        is_swapped = alleles[sites, 2 * samples] != self.alleles[sites, 2 * samples]
        return f"{100 * np.diff(is_swapped)[np.diff(samples) == 0].mean():.2f}"

    def score_intervals(self, path: Path) -> list[str]:
        """A breakpoint with no true change between its two ancestries counts as not covered."""
        is_covered, widths_cm = [], []
        for row in read_table(path):
            if row["kind"] != "breakpoint":
                continue
            start, end = int(row["interval_start"]), int(row["interval_end"])
            positions = self.breakpoints[row["sample"], frozenset([row["from"], row["to"]])]
            is_covered.append(any(start <= pos <= end for pos in positions))
            widths_cm.append(np.ptp(np.interp([start, end], self.positions, self.cm)))
        return [f"{100 * np.mean(is_covered):.1f}", f"{np.median(widths_cm):.2f}"]


def write_input(truth: Truth, name: str, directory: Path) -> tuple[Path, Path]:
    """The genotypes and the panel. With `off-panel`, every second site is not in the panel."""
    genotypes = truth.directory / "case.admixed.vcf.gz"
    panel = truth.directory / "case.panel.vcf.gz"
    if name == "phased":
        return genotypes, panel
    inject_errors = make_switch_error_injector(truth.alleles.shape[1] // 2, SWITCH_ERROR_RATE)

    (directory / genotypes.name).write_bytes(genotypes.read_bytes())
    perturbed_name = AdmixedCohort(Sources(panel, panel), directory).write_perturbed(
        inject_errors if name in ("switched", "ignored") else erase_phase
    )
    if name == "off-panel":
        command = f"{join_command('zcat', panel)} | awk '/^#/ || n++ % 2 == 0' >half.vcf"
        run_once(command, directory)
        panel = directory / "half.vcf"
    return directory / perturbed_name, panel


def build_command(truth: Truth, genotypes: Path, panel: Path, *options: object) -> str:
    files = ["--genotypes", genotypes, "--reference", panel, "--out", "calls"]
    files += ["--populations", truth.directory / "case.populations.tsv"]
    return join_command("imputiq-switch", "--threads", 1, *files, *options)


def read_msp_ancestries(path: Path, positions: np.ndarray) -> np.ndarray:
    rows = [line.split(b"\t", 6) for line in path.read_bytes().splitlines()[2:]]
    codes = np.array([np.frombuffer(row[6], np.uint8)[::2] for row in rows]) - ord("0")
    return codes[np.searchsorted([int(row[1]) for row in rows], positions, "right") - 1]


def measure_phase(truth: Truth, name: str, model: str, directory: Path) -> list[str]:
    genotypes, panel = write_input(truth, name, directory)
    options: list[object] = ["--model", model, "--write-phased", "--write-dosages"]
    options += ["--map", truth.genetic_map] if truth.genetic_map else []
    options += ["--ignore-phase"] if name == "ignored" else []
    run_once(build_command(truth, genotypes, panel, *options), directory)
    tables = [directory / f"calls.anc{code}.dosage.txt.gz" for code in range(len(truth.names))]
    dosages = np.array([read_sample_bytes(path, 5)[:, ::2] for path in tables]) - ord("0")
    phased = read_alleles(directory / "calls.phased.vcf.gz")
    summary = json.loads((directory / "calls.summary.json").read_text())
    msp_dosages = compute_dosages(
        read_alleles(genotypes) if summary["ancestry"]["phased"] or name == "ignored" else phased,
        read_msp_ancestries(directory / "calls.msp.tsv", truth.positions),
        len(truth.names),
    )
    sites = slice(1, None, 2) if name == "off-panel" else slice(None)
    return [
        f"{len(read_table(directory / 'calls.tracts.bed')) / len(truth.tracts):.2f}",
        truth.score_dosages(dosages, sites),
        truth.score_dosages(msp_dosages, sites),
        truth.score_phase(phased),
        *truth.score_intervals(directory / "calls.recombinations.tsv"),
    ]


def measure_map(truth: Truth, directory: Path) -> list[str]:
    """Correlations with the true map in the complete 1 Mb bins, from a run that is given no map."""
    run_once(build_command(truth, *write_input(truth, "phased", directory)), directory)
    bins = read_table(directory / "calls.recombination_map.tsv")[1:-1]
    edges = [int(row["start"]) for row in bins] + [int(bins[-1]["end"])]
    true_rates = np.diff(np.interp(edges, truth.positions, truth.cm))
    true_rates *= np.ptp(truth.positions) / 1e6 / np.ptp(truth.cm)
    events = read_table(directory / "calls.recombinations.tsv")
    midpoints = [(int(row["start"]) + int(row["end"])) / 2 for row in events]
    rates, lower, upper = (
        np.array([float(row[column]) for row in bins]) for column in ("rate", "lower", "upper")
    )

    def format_correlation(values: np.ndarray) -> str:
        return f"{np.corrcoef(values, true_rates)[0, 1]:.3f}"

    return [
        format_correlation(np.histogram(midpoints, edges)[0]),
        format_correlation(rates),
        f"{100 * np.mean((lower <= true_rates) & (true_rates <= upper)):.0f}",
        format_correlation(np.histogram(np.concatenate([*truth.breakpoints.values()]), edges)[0]),
    ]


def simulate_cohorts(args: argparse.Namespace, directory: Path) -> Iterator[Truth]:
    if args.haplotypes:
        cohort = AdmixedCohort(Sources(args.haplotypes, args.populations, args.map), directory)
        cohort.simulate(args.mix, args.generations, args.people, args.seed)
        yield Truth(f"{args.mix}, g = {args.generations}", directory, args.map)
        return
    for generations, fractions in PULSES:
        specification = CohortSpecification(
            [(generations, fractions)], sample_count=args.people, map_log_sd=0.7, seed=args.seed
        )
        path = ensure_cohort(specification)
        mix = ",".join(f"{name}={fraction}" for name, fraction in fractions.items())
        yield Truth(f"{mix}, g = {generations}", path, path / "case.map")


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="./run bench ancestry-phase", description=__doc__)
    parser.add_argument("--inputs", nargs="*", choices=INPUTS, default=INPUTS)
    parser.add_argument("--model", default="haplotype")
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2)
    real_sources = parser.add_argument_group("real sources, in place of simulated ones")
    for option in ("--haplotypes", "--populations", "--map"):
        real_sources.add_argument(option, type=resolve_path)
    real_sources.add_argument("--mix", help="as YRI=0.8,CEU=0.2")
    real_sources.add_argument("--generations", type=int, default=7)
    args = parser.parse_args(argv)
    if args.haplotypes and not (args.populations and args.mix):
        parser.error("--haplotypes needs --populations and --mix")
    with tempfile.TemporaryDirectory() as cohort_name, tempfile.TemporaryDirectory() as run_name:
        cohorts, directory = list(simulate_cohorts(args, Path(cohort_name))), Path(run_name)
        rows = (
            [truth.name, name, *measure_phase(truth, name, args.model, directory)]
            for truth in cohorts
            for name in args.inputs
        )
        print_table(PHASE_HEADER, rows)
        print_table(MAP_HEADER, ([truth.name, *measure_map(truth, directory)] for truth in cohorts))


if __name__ == "__main__":
    main()
