"""imputiq-switch on imputed input, missing sources, genotype errors, duplicates and outliers."""

import argparse
import gzip
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from tests.bench.ancestry import resolve_path
from tests.bench.ancestry_cohorts import AdmixedCohort, Perturbation, join_command
from tests.bench.ancestry_sources import Sources
from tests.bench.coalescent_cohort import CohortSpecification, ensure_cohort
from tests.bench.timing import print_table, run_once

Row = list[str]
# Each is the cohort's sources and the panels. Replicates cycle through them.
Design = tuple[dict[str, float], str]
MISSING_DESIGNS: list[Design] = [
    ({"A": 0.4, "B": 0.5, "D": 0.1}, "AB"),
    ({"A": 0.1, "B": 0.5, "D": 0.4}, "BD"),
    ({"A": 0.7, "B": 0.1, "D": 0.2}, "AD"),
    ({"A": 0.2, "B": 0.7, "E": 0.1}, "AB"),
    ({"A": 0.3, "B": 0.35, "D": 0.35}, "AB"),
]
MATCHED_DESIGNS: list[Design] = [
    ({"A": 0.8, "B": 0.2}, "AB"),
    ({"B": 0.5, "D": 0.5}, "BD"),
    ({"A": 0.2, "B": 0.5, "D": 0.3}, "ABD"),
    ({"G": 0.4, "C": 0.6}, "AB"),
    ({"A": 0.1, "B": 0.5, "F": 0.4}, "ABD"),
]
IMPUTERS = {
    "built-in": "imputiq-impute --genotypes typed.vcf.gz --panel imputation.vcf.gz --out imputed",
    "Beagle": "beagle gt=typed.vcf.gz ref=imputation.vcf.gz out=imputed ne=20000 nthreads=1",
    "Minimac4": "bcftools index -f typed.vcf.gz; minimac4 --compress-reference imputation.vcf.gz"
    " >panel.msav; minimac4 panel.msav typed.vcf.gz -m case.map -f GT -O vcf.gz -o imputed.vcf.gz",
}


def link_cohort(specification: CohortSpecification, directory: Path) -> AdmixedCohort:
    for path in ensure_cohort(specification).glob("case.*"):
        (directory / path.name).unlink(missing_ok=True)
        (directory / path.name).symlink_to(path)
    return AdmixedCohort(Sources(Path(), Path()), directory)


def infer_ancestry(directory: Path, *options: object, **inputs: object) -> dict[str, Any]:
    """`inputs` replace the simulation's files; "" omits one. Returns the summary's `ancestry`."""
    defaults = {"genotypes": "case.admixed.vcf.gz", "reference": "case.panel.vcf.gz"}
    defaults |= {"populations": "case.populations.tsv", "map": "case.map", "out": "calls"}
    arguments = [f"--{name}={path}" for name, path in (defaults | inputs).items() if path]
    run_once(join_command("imputiq-switch", "--threads", 1, *arguments, *options), directory)
    return json.loads((directory / "calls.summary.json").read_text())["ancestry"]


def make_allele_error_injector(rate: float, sample_count: int) -> Perturbation:
    generator = np.random.default_rng(1)

    def perturb(calls: np.ndarray) -> None:
        calls[:sample_count, 0:3:2] ^= generator.random((sample_count, 2)) < rate

    return perturb


def make_pseudo_haploid_injector() -> Perturbation:
    generator = np.random.default_rng(1)

    def perturb(calls: np.ndarray) -> None:
        is_first = generator.random(len(calls)) < 0.5
        calls[:, 0] = calls[:, 2] = np.where(is_first, calls[:, 0], calls[:, 2])

    return perturb


def run_missing_source(directory: Path, replicate_count: int, seed: int) -> Iterator[Row]:
    """Replicates alternate between all SNPs and those above 5% MAF."""
    suites: list[tuple[str, list[Design], int, Perturbation | None]] = [
        ("A source of 10 to 35% is missing", MISSING_DESIGNS, replicate_count, None),
        ("Matched or proxy panels", MATCHED_DESIGNS, replicate_count, None),
        ("5% of alleles wrong", MATCHED_DESIGNS, 5, make_allele_error_injector(0.05, 100)),
        ("The same in 20 samples", MATCHED_DESIGNS, 5, make_allele_error_injector(0.05, 20)),
        ("Pseudo-haploid", MATCHED_DESIGNS, 5, make_pseudo_haploid_injector()),
    ]
    for name, designs, count, perturb in suites:
        runs = []
        for index in range(count):
            fractions, panels = designs[index % len(designs)]
            specification = CohortSpecification(
                [((7, 10, 15)[index % 3], fractions)],
                dict.fromkeys(panels, 100),
                min_maf=0.05 * (index % 2),
                markers_per_mb=250,
                seed=seed + index,
            )
            cohort = link_cohort(specification, directory)
            inputs = {"genotypes": cohort.write_perturbed(perturb)} if perturb else {}
            runs.append(infer_ancestry(directory, **inputs))
        yield [
            name,
            f"{sum((run['no_panel_share'] or 0) > 0.03 for run in runs)} of {count}",
            str(sum(not run["reliable"] for run in runs)),
            " ".join(format_percent(run["no_panel_share"]) for run in runs),
            str(sum("Pseudo-haploid" in str(run["warnings"]) for run in runs)),
            str(sum(len(run["sample_fit"]["outliers"]) for run in runs)),
        ]


def format_percent(fraction: float | None) -> str:
    return "NA" if fraction is None else f"{100 * fraction:.0f}"


def write_typed_sites(source: Path, directory: Path) -> None:
    """Writes every fifth record as typed.vcf.gz."""
    with gzip.open(source, "rt") as lines:
        typed = [line for index, line in enumerate(lines) if line[0] == "#" or index % 5 == 0]
    (directory / "typed.vcf").write_text("".join(typed))
    run_once("bgzip -f typed.vcf", directory)


def select_samples(source: Path, samples: list[str], name: str, directory: Path) -> None:
    command = ["bcftools", "view", "-I", "-s", ",".join(samples), "-Oz1", "-o", name, source]
    run_once(join_command(*command), directory)


def write_imputed_inputs(directory: Path, imputers: list[str]) -> Iterator[tuple[str, str]]:
    """Names and files: the typed sites, and each imputer's output with and without its flags."""
    yield "Typed sites", "typed.vcf.gz"
    for imputer in imputers:
        run_once(IMPUTERS[imputer], directory)
        yield f"Imputed by {imputer}", "imputed.vcf.gz"
        run_once(
            "tabix -f imputed.vcf.gz;"
            " bcftools annotate -x INFO,^FMT/GT -Oz1 -o bare.vcf.gz imputed.vcf.gz",
            directory,
        )
        yield "The same, flags removed", "bare.vcf.gz"


def run_imputed(directory: Path, imputers: list[str], major_count: int) -> Iterator[Row]:
    """The imputation panel has 100 samples of the minor ancestry's sister population, and
    `major_count` of the major one's."""
    panels = {"A": 100, "B": 100, "C": 100, "G": 100}
    specification = CohortSpecification(
        [(10, {"A": 0.75, "B": 0.25})], panels, sample_count=50, length_mb=50
    )
    cohort = link_cohort(specification, directory)
    write_typed_sites(directory / "case.admixed.vcf.gz", directory)
    samples = [f"C{index}" for index in range(100)] + [f"G{index}" for index in range(major_count)]
    select_samples(directory / "case.panel.vcf.gz", samples, "imputation.vcf.gz", directory)
    for name, genotypes in write_imputed_inputs(directory, imputers):
        run = infer_ancestry(directory, "--panels", "A,B", genotypes=genotypes)
        accuracy = cohort.measure_diploid_accuracy("calls.msp.tsv")
        yield [name, f"{100 * accuracy:.1f}", str(run["reliable"])]


def run_duplicates(directory: Path) -> Iterator[Row]:
    """Twenty cohort samples are added to the major ancestry's panel, under other names."""
    cohort = link_cohort(CohortSpecification([(10, {"A": 0.72, "B": 0.28})]), directory)
    copies = [f"copy{index}" for index in range(20)]
    (directory / "copies.txt").write_text("".join(f"{name}\n" for name in copies))
    labels = (directory / "case.populations.tsv").read_text()
    (directory / "labels.tsv").write_text(labels + "".join(f"{name}\tA\n" for name in copies))
    originals = [f"ADM{index:05d}" for index in range(20)]
    erroneous = cohort.write_perturbed(make_allele_error_injector(0.01, 20))
    select_samples(directory / erroneous, originals, "originals.vcf.gz", directory)
    run_once(
        "bcftools reheader -s copies.txt -o copies.vcf.gz originals.vcf.gz;"
        " bcftools merge --no-index -Oz1 -o leaked.vcf.gz case.panel.vcf.gz copies.vcf.gz",
        directory,
    )
    leaked = {"reference": "leaked.vcf.gz", "populations": "labels.tsv"}
    for name, inputs in (("Clean panels", {}), ("20 duplicates, 1% of alleles wrong", leaked)):
        run = infer_ancestry(directory, **inputs)
        rows = (directory / "calls.Q").read_text().splitlines()[2:22]
        minor_fraction = mean(float(row.split()[2]) for row in rows)
        accuracy = f"{100 * cohort.measure_diploid_accuracy('calls.msp.tsv'):.1f}"
        yield [name, str(len(run["panel_duplicates"])), format_percent(minor_fraction), accuracy]


def run_hapmap(sources: Sources, directory: Path) -> Iterator[Row]:
    labels = [line.split()[:2] for line in sources.populations.read_text().splitlines()]

    def list_samples(*populations: str) -> list[str]:
        return [sample for sample, population in labels if population in populations]

    def describe_run(name: str, panels: str, *options: object, **inputs: object) -> Row:
        files = {"reference": sources.haplotypes, "populations": sources.populations}
        inputs = {"genotypes": sources.haplotypes, "map": sources.genetic_map} | files | inputs
        run = infer_ancestry(directory, "--panels", panels, *options, **inputs)
        populations = dict(labels)
        outliers = [populations[row["sample"]] for row in run["sample_fit"]["outliers"]]
        percents = [format_percent(x) for x in (run["fractions"][0], run["no_panel_share"])]
        generations = f"{run['model_generations']:.1f}"
        return [name, panels, *percents, generations, str(run["reliable"]), " ".join(outliers)]

    for name, samples, panels in [
        ("ASW", list_samples("ASW"), "CEU,YRI"),
        ("ASW and five MEX", list_samples("ASW") + list_samples("MEX")[:5], "CEU,YRI"),
        ("MEX", list_samples("MEX"), "CEU,YRI"),
        ("MEX", list_samples("MEX"), "CEU,CHB,YRI"),
        ("TSI and LWK", list_samples("TSI", "LWK"), "CEU,YRI"),
        ("CHD", list_samples("CHD"), "CEU,YRI"),
    ]:
        (directory / "samples.txt").write_text("".join(f"{sample}\n" for sample in samples))
        yield describe_run(name, panels, "--samples", "samples.txt")
    select_samples(sources.haplotypes, list_samples("ASW"), "asw.vcf.gz", directory)
    write_typed_sites(directory / "asw.vcf.gz", directory)
    for lwk_count in (5, 20, 90):
        panel = list_samples("TSI") + list_samples("LWK")[:lwk_count]
        select_samples(sources.haplotypes, panel, "imputation.vcf.gz", directory)
        for name, genotypes in write_imputed_inputs(directory, ["built-in"]):
            yield describe_run(
                f"ASW, TSI and {lwk_count} LWK as the panel: {name}", "CEU,YRI", genotypes=genotypes
            )


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="./run bench robustness", description=__doc__)
    suites = ["missing", "imputed", "duplicates"]
    parser.add_argument("--suites", nargs="*", choices=suites, default=suites)
    parser.add_argument("--replicates", type=int, default=20)
    parser.add_argument("--seed", type=int, default=100, help="of the first replicate")
    parser.add_argument("--imputers", nargs="+", choices=IMPUTERS, default=list(IMPUTERS))
    parser.add_argument(
        "--hapmap",
        nargs=3,
        type=resolve_path,
        metavar=("VCF", "POPULATIONS", "MAP"),
        help="also run on a phased chromosome of HapMap 3",
    )
    args = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        if "missing" in args.suites:
            header = [
                "Input",
                "Reported",
                "Unreliable",
                "no_panel_share, %",
                "Pseudo-haploid",
                "Outliers",
            ]
            print_table(header, run_missing_source(directory, args.replicates, args.seed))
        if "imputed" in args.suites:
            for major_count in (0, 10, 100):
                header = [f"Panel with {major_count} of G", "Accuracy, %", "Reliable"]
                print_table(header, run_imputed(directory, args.imputers, major_count))
        if "duplicates" in args.suites:
            header = ["Reference", "Duplicates", "Their minor ancestry, %", "Accuracy, %"]
            print_table(header, run_duplicates(directory))
        if args.hapmap:
            header = [
                "Cohort",
                "Panels",
                "CEU, %",
                "no_panel_share, %",
                "Generations",
                "Reliable",
                "Outliers",
            ]
            print_table(header, run_hapmap(Sources(*args.hapmap), directory))


if __name__ == "__main__":
    main()
