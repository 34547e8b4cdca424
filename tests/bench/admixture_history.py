"""./run bench history: accuracy of the generations since admixture, and of the ancestry scan."""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tests.bench.ancestry_robustness import infer_ancestry, link_cohort
from tests.bench.ancestry_sources import Sources
from tests.bench.coalescent_cohort import CohortSpecification
from tests.bench.timing import print_table, run_once

SELECTED_POS = 50_000_000


@dataclass(frozen=True)
class Scenario:
    specification: CohortSpecification
    # If set, half of the samples are retained, with this fraction of A at SELECTED_POS.
    selected_fraction: float | None = None
    scaffold_bp: int | None = None  # If set, the chromosomes are cut into scaffolds of this length.


def make_scenario(
    generations: int = 15, sources: str = "AB", selected: float | None = None, **changes: Any
) -> Scenario:
    pulses = [(generations, {sources[0]: 0.3, sources[1]: 0.7})]
    specification = CohortSpecification(pulses, dict.fromkeys(sources, 50), markers_per_mb=40)
    return Scenario(replace(specification, **changes), selected)


SCENARIOS = {
    "15 generations": make_scenario(),
    "6 generations": make_scenario(6),
    "50 generations": make_scenario(50),
    "Panels of 10": make_scenario(sources="DB", panels={"B": 10, "D": 10}),
    "3 markers per cM": make_scenario(sources="DB", markers_per_mb=3),
    "Proxy panel": make_scenario(sources="BF", panels={"B": 50, "D": 50}),
    "Population of 500": make_scenario(population_size=500),
    "10 samples": make_scenario(sample_count=10),
    "Ten chromosomes of 15 cM": make_scenario(chromosome_count=10, length_mb=15),
    "Pulses at 60 and 5": make_scenario(pulses=[(60, {"A": 0.5, "B": 0.5}), (5, {"B": 0.25})]),
    "Selection from 0.3 to 0.45": make_scenario(selected=0.45, sample_count=200),
    "Selection from 0.3 to 0.5": make_scenario(selected=0.5, sample_count=200),
    "300 scaffolds of 500 kb": replace(
        make_scenario(chromosome_count=2, length_mb=75, markers_per_mb=120, min_maf=0.01),
        scaffold_bp=500_000,
    ),
}


def select_carriers(cohort: Path, fraction: float, seed: int) -> list[str]:
    """Half of the samples, by viability selection with the strength that gives `fraction`."""
    dosages: dict[str, int] = {}
    for line in (cohort / "case.truth.tsv").read_text().splitlines()[1:]:
        sample, _, _, start, end, population = line.split("\t")
        is_carrier = population == "A" and int(start) <= SELECTED_POS <= int(end)
        dosages[sample] = dosages.get(sample, 0) + is_carrier
    values = np.array(list(dosages.values()))
    noise = np.random.default_rng(seed).normal(size=len(values))
    candidates = [np.argsort(noise + s * values)[len(values) // 2 :] for s in np.arange(0, 9, 0.05)]
    best = min(candidates, key=lambda indices: abs(values[indices].mean() / 2 - fraction))
    return [list(dosages)[index] for index in best]


def cut_into_scaffolds(directory: Path, length_bp: int) -> dict[str, str]:
    """Returns the inputs of `infer_ancestry`. Every scaffold has 1 cM/Mb."""
    rename = f'$1 = $1 "_" int(($2 - 1) / {length_bp}); $2 = ($2 - 1) % {length_bp} + 1'
    for name in ("admixed", "panel"):
        run_once(
            f"zcat case.{name}.vcf.gz | awk -v OFS='\\t'"
            f" '/^##contig/ {{next}} !/^#/ {{{rename}}} 1' >{name}.vcf",
            directory,
        )
    return {"genotypes": "admixed.vcf", "reference": "panel.vcf", "map": ""}


def run_replicate(scenario: Scenario, seed: int, directory: Path) -> dict[str, Any]:
    link_cohort(replace(scenario.specification, seed=seed), directory)
    if scenario.scaffold_bp:
        return infer_ancestry(directory, **cut_into_scaffolds(directory, scenario.scaffold_bp))
    if not scenario.selected_fraction:
        return infer_ancestry(directory)
    samples = select_carriers(directory, scenario.selected_fraction, seed)
    (directory / "samples.txt").write_text("\n".join(samples))
    return infer_ancestry(directory, samples="samples.txt")


def run_hapmap(sources: Sources, directory: Path) -> Iterator[list[str]]:
    labels = sources.populations.read_text().replace("CHB", "EAS").replace("JPT", "EAS")
    (directory / "labels.tsv").write_text(labels)
    for cohort, options in [
        ("ASW", "--panels CEU,YRI"),
        ("MEX", "--panels CEU,EAS,YRI"),
        ("MEX", "--panels CEU,YRI --unsampled NAT"),
    ]:
        samples = [line.split()[0] for line in labels.splitlines() if cohort in line.split()]
        (directory / "samples.txt").write_text("\n".join(samples))
        inputs = dict.fromkeys(["genotypes", "reference"], sources.haplotypes)
        inputs |= {"populations": Path("labels.tsv"), "samples": Path("samples.txt")}
        run = infer_ancestry(directory, *options.split(), map=sources.genetic_map, **inputs)
        yield [
            cohort,
            f"`{options}`",
            "{generations:.1f} ({generations_lower:.1f} to {generations_upper:.1f})".format(**run),
            ", ".join(f"{n} {100 * f:.0f}" for n, f in zip(run["names"], run["fractions"])),
            ", ".join(f"{p['name']} {p['drift']:.3f}" for p in run["panels"] if p["drift"]),
            str(len(run["scan"]["regions"])),
        ]


def describe_values(values: list[float]) -> str:
    return f"{np.mean(values):.1f} ± {np.std(values):.1f}" if values else ""


def describe_estimates(estimates: list[dict[str, Any]], truth: int) -> tuple[str, str]:
    """Their mean and standard deviation, and how many of their intervals contain `truth`."""
    covered = sum(e["generations_lower"] <= truth <= e["generations_upper"] for e in estimates)
    return describe_values([e["generations"] for e in estimates]), f"{covered} of {len(estimates)}"


def summarize_runs(scenario: Scenario, runs: list[dict[str, Any]]) -> list[str]:
    truths = sorted(generations for generations, _ in scenario.specification.pulses)
    two_pulses = [run["dating"]["pulses"] for run in runs if run["dating"]["pulses"]]
    estimates = [[run] for run in runs if run["generations"]] if len(truths) == 1 else two_pulses
    descriptions = [
        describe_estimates([estimate[index] for estimate in estimates], truth)
        for index, truth in enumerate(truths)
    ]
    regions = [run["scan"]["regions"] for run in runs]
    if scenario.selected_fraction:
        regions = [[r for r in rows if abs(r["pos"] - SELECTED_POS) < 5e6] for rows in regions]
    return [
        describe_values([run["model_generations"] for run in runs]),
        *("; ".join(column) for column in zip(*descriptions)),
        str(sum(run["generations"] is None for run in runs)),
        str(sum(not run["reliable"] for run in runs)),
        f"{len(two_pulses)} of {len(runs)}",
        f"{sum(map(bool, regions))} of {len(runs)}",
    ]


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./run bench history", description=__doc__)
    parser.add_argument("--replicates", type=int, default=20)
    parser.add_argument("--only", default="", help="the scenarios whose name contains this text")
    parser.add_argument(
        "--hapmap",
        nargs=3,
        type=lambda path: Path(path).resolve(strict=True),
        metavar=("VCF", "POPULATIONS", "MAP"),
        help="run on a phased chromosome of HapMap 3 instead",
    )
    options = parser.parse_args(arguments)
    if options.hapmap:
        with tempfile.TemporaryDirectory() as directory:
            print_table(
                ["Cohort", "Options", "Generations", "Fractions, %", "Drift", "Scan regions"],
                run_hapmap(Sources(*options.hapmap), Path(directory)),
            )
        return

    def measure_scenario(index: int, name: str) -> list[str]:
        seeds = range(1000 * index + 1, 1000 * index + options.replicates + 1)
        with tempfile.TemporaryDirectory() as directory:
            runs = [run_replicate(SCENARIOS[name], seed, Path(directory)) for seed in seeds]
        return [name, *summarize_runs(SCENARIOS[name], runs)]

    print_table(
        [
            "Scenario",
            "Model",
            "Reported",
            "Covered",
            "Withheld",
            "Unreliable",
            "Two pulses",
            "Scan positive",
        ],
        (measure_scenario(i, name) for i, name in enumerate(SCENARIOS) if options.only in name),
    )
