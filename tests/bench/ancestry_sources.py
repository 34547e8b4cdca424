"""Coalescent source populations for the ancestry benchmark."""

from dataclasses import dataclass
from pathlib import Path

import msprime
import numpy as np

from tests.bench.inputs import write_vcf

SEGMENT_BP = 10_000_000


@dataclass(frozen=True)
class Sources:
    """Phased haplotypes, their populations, and a genetic map (None for 1 cM/Mb)."""

    haplotypes: Path
    populations: Path
    genetic_map: Path | None = None


def build_demography() -> msprime.Demography:
    """An out-of-Africa model: B to E descend from a bottleneck, as two close pairs."""
    model = msprime.Demography()
    sizes = {"A": 20_000, "B": 12_000, "C": 12_000, "D": 12_000, "E": 6_000}
    sizes |= {"BC": 4_000, "DE": 3_000, "OUT": 2_000, "ROOT": 12_000}
    for name, size in sizes.items():
        model.add_population(name=name, initial_size=size)
    model.add_population_split(600, derived=["D", "E"], ancestral="DE")
    model.add_population_split(700, derived=["B", "C"], ancestral="BC")
    model.add_population_split(1200, derived=["BC", "DE"], ancestral="OUT")
    model.add_population_split(2200, derived=["A", "OUT"], ancestral="ROOT")
    return model


def simulate_segment(
    sample_counts: dict[str, int], array_sites: int | None, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Positions and alleles of 10 Mb: all sites but singletons, or some common ones."""
    trees = msprime.sim_ancestry(
        sample_counts,
        demography=build_demography(),
        sequence_length=SEGMENT_BP,
        recombination_rate=1e-8,
        random_seed=seed,
    )
    rate = 1.25e-8 if array_sites is None else 2e-9
    trees = msprime.sim_mutations(trees, rate=rate, model="binary", random_seed=seed)
    alleles = np.array([variant.genotypes.astype(np.uint8) for variant in trees.variants()])
    alt_counts = alleles.sum(axis=1)
    minor_counts = np.minimum(alt_counts, trees.num_samples - alt_counts)
    if array_sites is None:
        retained = np.flatnonzero(minor_counts > 1)
    else:
        common = np.flatnonzero(minor_counts >= 0.05 * trees.num_samples)
        retained = common[np.arange(array_sites) * len(common) // array_sites]
    return trees.sites_position[retained].astype(int) + 1, alleles[retained]


def simulate_sources(
    directory: Path, sample_counts: dict[str, int], segment_count: int, array_sites: int | None
) -> Sources:
    """One chromosome of independent 10 Mb segments, which simulate faster than one sequence."""
    sources = Sources(directory / "sources.vcf.gz", directory / "sources.tsv")
    labels = {f"{name}{i}": name for name, count in sample_counts.items() for i in range(count)}
    sources.populations.write_text(
        "".join(f"{sample}\t{name}\n" for sample, name in labels.items())
    )
    variants = (
        (segment * SEGMENT_BP + position, alleles)
        for segment in range(segment_count)
        for position, alleles in zip(
            *simulate_segment(sample_counts, array_sites, seed=segment + 1)
        )
    )
    write_vcf(sources.haplotypes, list(labels), variants)
    return sources
