"""Panels, targets and true haplotypes for the imputation benchmark.

Every source is rewritten as A/G SNPs on chromosome 1, so that all tools read the same diploid data.
"""

import gzip
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tests.bench.ancestry_cohorts import join_command
from tests.bench.inputs import Alleles, run_shell, simulate_trees, write_vcf
from tests.bench.timing import run_once

Indices = NDArray[np.int64]
GeneticMap = list[tuple[int, float]]
SEED = 7

X_HAPLOTYPES = "sequence/1kg_phase1_chrX_10-30Mb.vcf.gz"
X_MAP = "sequence/chrX_9-31Mb.b37.gmap.gz"
X_TARGET_COUNT = 100


@dataclass(frozen=True)
class Haplotypes:
    """`alleles` is indexed by site, sample and haplotype."""

    positions: Indices
    alleles: Alleles

    def select_samples(self, samples: Indices | slice) -> Haplotypes:
        return Haplotypes(self.positions, self.alleles[:, samples])

    def select_sites(self, is_selected: NDArray[np.bool_]) -> Haplotypes:
        return Haplotypes(self.positions[is_selected], self.alleles[is_selected])

    def compute_frequencies(self) -> NDArray[np.float64]:
        return self.alleles.sum(axis=(1, 2), dtype=np.uint32) / (2.0 * self.alleles.shape[1])

    def compute_mafs(self) -> NDArray[np.float64]:
        frequencies = self.compute_frequencies()
        return np.minimum(frequencies, 1 - frequencies)

    def write(self, path: Path, sample_prefix: str, is_phased: bool = True) -> None:
        samples = [f"{sample_prefix}{index}" for index in range(self.alleles.shape[1])]
        rows = ((row if is_phased else np.sort(row)).ravel() for row in self.alleles)
        write_vcf(path, samples, zip(self.positions.tolist(), rows), "|" if is_phased else "/")


def parse_records(lines: Iterable[bytes]) -> tuple[Indices, Alleles]:
    """Positions and a site-by-haplotype matrix of the first biallelic record at each position."""
    rows: dict[int, bytes] = {}
    for line in lines:
        if not line.startswith(b"#"):
            fields = line.split(b"\t", 9)
            if b"," not in fields[4]:
                rows.setdefault(int(fields[1]), fields[9].translate(None, b"|\t\n"))
    alleles = np.frombuffer(b"".join(rows.values()), np.uint8) - np.uint8(ord("0"))
    if alleles.max() > 1:
        raise ValueError("expected phased, complete genotypes with GT as the only FORMAT field")
    return np.array(list(rows)), alleles.reshape(len(rows), -1)


def read_haplotypes(path: Path) -> Haplotypes:
    with gzip.open(path) as file:
        positions, alleles = parse_records(file)
    return Haplotypes(positions, alleles.reshape(len(positions), -1, 2))


def read_map(path: Path) -> GeneticMap:
    with gzip.open(path, "rt") as file:
        return [(int(row[0]), float(row[2])) for row in map(str.split, file) if row[0].isdigit()]


def read_array(path: Path) -> Indices:
    return np.loadtxt(path, usecols=1, dtype=np.int64)


def select_spaced_markers(source: Haplotypes, spacing_bp: int) -> Indices:
    """The first site with a MAF of at least 5% in each interval of `spacing_bp`."""
    common = source.positions[source.compute_mafs() >= 0.05]
    return common[np.unique(common // spacing_bp, return_index=True)[1]]


def write_case(
    directory: Path,
    genetic_map: GeneticMap,
    truth: Haplotypes,
    panel: Haplotypes | None = None,
    array: Indices | None = None,
) -> None:
    """Writes a case's inputs, without the sites that are monomorphic in the panel or cohort."""
    is_polymorphic = (panel or truth).compute_mafs() > 0
    truth = typed = truth.select_sites(is_polymorphic)
    if panel is not None and array is not None:
        panel = panel.select_sites(is_polymorphic)
        panel.write(directory / "panel.vcf.gz", "P")
        np.save(directory / "frequencies.npy", panel.compute_frequencies())
        typed = truth.select_sites(np.isin(truth.positions, array))
    truth.write(directory / "truth.vcf.gz", "T")
    typed.write(directory / "phased.vcf.gz", "T")
    typed.write(directory / "unphased.vcf.gz", "T", is_phased=False)
    (directory / "plink.map").write_text("".join(f"1\t.\t{cm}\t{bp}\n" for bp, cm in genetic_map))
    (directory / "shapeit.map").write_text(
        "pos\tchr\tcM\n" + "".join(f"{bp}\t1\t{cm}\n" for bp, cm in genetic_map)
    )
    run_shell("for file in *phased.vcf.gz; do tabix -f $file; done", directory)
    if panel is not None:
        run_shell("tabix -f panel.vcf.gz", directory)


def read_chromosome_x(data: Path, start_mb: float, end_mb: float) -> tuple[Haplotypes, int]:
    """Pairs of males, whose phase is known, followed by the females; and the number of pairs."""
    region = f"X:{int(start_mb * 1e6)}-{int(end_mb * 1e6)}"
    lines = subprocess.check_output(["tabix", data / X_HAPLOTYPES, region]).splitlines()
    positions, alleles = parse_records(lines)
    ploidies = np.array([call.count(b"|") + 1 for call in lines[0].split(b"\t")[9:]])
    is_male = np.repeat(ploidies == 1, ploidies)
    # The file is ordered by population, so most consecutive males share one.
    pair_count = int(is_male.sum()) // 2
    columns = np.r_[np.flatnonzero(is_male)[: 2 * pair_count], np.flatnonzero(~is_male)]
    paired = alleles.take(columns, axis=1).reshape(len(positions), -1, 2)
    return Haplotypes(positions, paired), pair_count


def prepare_x_array(
    start_mb: float, end_mb: float, array: str, panel_size: int, data: Path, directory: Path
) -> None:
    source, pair_count = read_chromosome_x(data, start_mb, end_mb)
    generator = np.random.default_rng(SEED)
    targets = generator.choice(pair_count, X_TARGET_COUNT, replace=False)
    others = generator.permutation(np.setdiff1d(np.arange(source.alleles.shape[1]), targets))
    write_case(
        directory,
        read_map(data / X_MAP),
        source.select_samples(targets),
        source.select_samples(others[:panel_size]),
        read_array(data / f"arrays/chrX_b37/{array}.tsv.gz"),
    )


def prepare_x_sequence(start_mb: float, end_mb: float, data: Path, directory: Path) -> None:
    source, pair_count = read_chromosome_x(data, start_mb, end_mb)
    write_case(directory, read_map(data / X_MAP), source.select_samples(slice(pair_count)))


def prepare_chromosome_20(array: str, panel_size: int, data: Path, directory: Path) -> None:
    source = read_haplotypes(data / "sequence/1kg_phase1_chr20_9-11Mb.vcf.gz")
    order = np.random.default_rng(SEED).permutation(source.alleles.shape[1])
    write_case(
        directory,
        read_map(data / "sequence/chr20_8-12Mb.b37.gmap.gz"),
        source.select_samples(order[panel_size:]),
        source.select_samples(order[:panel_size]),
        read_array(data / f"arrays/chr20_b37/{array}.tsv.gz"),
    )


def prepare_herd(population_size: int, panel_size: int, data: Path, directory: Path) -> None:
    """60 targets and a panel, after 30 generations of random mating in a closed population."""
    genetic_map = data / "haplotypes/hapmap3_chr21.gmap.gz"
    command: list[object] = ["imputiq-admix", "simulate", "--out", "herd", "--threads", 1]
    command += ["--haplotypes", data / "haplotypes/hapmap3_chr21.vcf.gz", "--map", genetic_map]
    command += ["--populations", data / "haplotypes/hapmap3_chr20-21.samples.tsv"]
    command += ["--mix", "CEU=0.4,YRI=0.3,JPT=0.3", "--generations", 30]
    command += ["--population-size", population_size, "--people", 60 + panel_size]
    command += ["--region", "21:20000000-35000000", "--seed", SEED]
    run_once(join_command(*command), directory)
    source = read_haplotypes(directory / "herd.admixed.vcf.gz")
    truth, panel = source.select_samples(slice(60)), source.select_samples(slice(60, None))
    write_case(directory, read_map(genetic_map), truth, panel, select_spaced_markers(panel, 50_000))


def prepare_simulation(
    length_bp: int, spacing_bp: int, target_count: int, panel_size: int, directory: Path
) -> None:
    trees = simulate_trees(target_count + panel_size, length_bp, SEED)
    alleles = np.empty((trees.num_sites, trees.num_samples), np.uint8)
    for index, variant in enumerate(trees.variants(copy=False)):
        alleles[index] = variant.genotypes
    positions = trees.sites_position.astype(np.int64) + 1
    source = Haplotypes(positions, alleles.reshape(len(positions), -1, 2))
    write_case(
        directory,
        [(1, 0), (length_bp + 1, length_bp / 1e6)],
        source.select_samples(slice(target_count)),
        source.select_samples(slice(target_count, None)),
        select_spaced_markers(source, spacing_bp),
    )
