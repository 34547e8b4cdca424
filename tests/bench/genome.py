"""Cost, leakage and predictive value of genome-wide array comparisons with the built-in imputer."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tests.bench.impute_inputs import X_HAPLOTYPES, X_MAP
from tests.bench.pipeline_study import Scores, Study, finish_study, kill_study, run_study
from tests.bench.timing import print_table, run_once
from tests.files import read_json, read_text
from tests.paths import ROOT

MAF_CLASSES = {"rare": (0.0, 0.01), "low": (0.01, 0.05), "common": (0.05, 0.5)}
ARRAY_PAIR = ["infinium-omni2.5.v1.5", "global-screening-array-v.3"]
X_START = 10_000_000
COST_START = 19_500_000
# Nguyen et al. 2022: 23 arrays and 2,504 samples, at 40 to 84 million sites.
PUBLISHED_GENOTYPE_COUNTS = [2504 * 40e6, 2504 * 84e6]


def compute_class_means(scores: Scores) -> NDArray[np.float64]:
    mafs, values = np.array(list(scores.values())).T
    return np.array([values[(mafs > a) & (mafs <= b)].mean() for a, b in MAF_CLASSES.values()])


def compute_spearman(left: NDArray[np.float64], right: NDArray[np.float64]) -> float:
    return float(np.corrcoef(left.argsort().argsort(), right.argsort().argsort())[0, 1])


def format_values(values: NDArray[np.float64] | list[float]) -> str:
    return ", ".join(f"{value:.3f}" for value in values)


def format_cost(name: str, study: Study) -> list[str]:
    return [name, *(f"{value:.0f}" for value in (study.cpu_s, study.memory_mb, study.work_mb))]


COST_HEADER = ["Study", "CPU, s", "Memory, MB", "Work directory, MB"]


def print_task_costs(study: Study) -> None:
    """Also scales the tasks' CPU time to the published study, linearly in the genotypes."""
    seconds = study.sum_task_cpu_s()
    print_table(["Process", "CPU, s"], ([name, f"{value:.1f}"] for name, value in seconds.items()))
    (plan_path,) = study.directory.glob("work/*/*/study.plan.json")
    plan = read_json(plan_path)
    genotype_s = sum(seconds.values()) / (plan["cohort_samples"] * plan["cohort_sites"])
    hours = [f"{genotype_s * count / 3600:.0f}" for count in PUBLISHED_GENOTYPE_COUNTS]
    print_table(
        ["Sites", "µs a genotype", "These arrays in the published study, CPU hours"],
        [[str(plan["cohort_sites"]), f"{1e6 * genotype_s:.2f}", " to ".join(hours)]],
    )


def format_x_region(start: int, length_mb: float) -> str:
    return f"X:{start + 1}-{start + int(1e6 * length_mb)}"


def read_accuracy_tables(study: Study) -> dict[str, str]:
    paths = study.directory.glob("results/accuracy/**/*.tsv*")
    return {path.name: read_text(path) for path in paths if path.suffix in (".tsv", ".gz")}


class Benchmark:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.data: Path = arguments.data.resolve()
        self.cache: Path = arguments.cache.resolve() / "genome"
        self.cache.mkdir(parents=True, exist_ok=True)
        self.arrays = sorted(
            path.name.removesuffix(".tsv.gz") for path in (self.data / "arrays/chrX_b37").iterdir()
        )
        self.samples = [
            line.split() for line in (self.data / "sequence/samples.tsv").read_text().splitlines()
        ]

    def get_x_options(self, length_mb: float, arrays: list[str]) -> dict[str, object]:
        return {
            "genotypes": self.data / X_HAPLOTYPES,
            "map": self.data / X_MAP,
            "region": format_x_region(X_START, length_mb),
            "array": ",".join(f"{self.data}/arrays/chrX_b37/{array}.tsv.gz" for array in arrays),
            "imputers": "builtin",
        }

    def run_x_study(
        self, name: str, length_mb: float, arrays: list[str], **options: object
    ) -> Study:
        return run_study(self.cache / name, **self.get_x_options(length_mb, arrays) | options)

    def write_samples(self, name: str, rows: list[list[str]]) -> Path:
        path = self.cache / f"{name}.txt"
        path.write_text("".join(f"{row[0]}\n" for row in rows))
        return path

    def measure_leakage(self) -> None:
        europeans = [row for row in self.samples if row[2] == "EUR"]
        options = {
            "genotypes": self.data / "sequence/1kg_phase1_chr20_9-11Mb.vcf.gz",
            "map": self.data / "sequence/chr20_8-12Mb.b37.gmap.gz",
            "array": self.data / "arrays/chr20_b37/omni2.5.tsv.gz",
            "samples": self.write_samples("europeans", europeans),
            "imputers": "builtin",
        }
        designs: dict[str, dict[str, object]] = {
            "loo": {"design": "loo"},
            "loo with the input's phase": {"design": "loo", "keep_phase": True},
            "40 folds": {"design": "folds", "folds": 40},
        }
        rows = []
        for name, design in designs.items():
            study = run_study(self.cache / "leakage", **options | design)
            rows.append(
                [name, format_values(compute_class_means(study.read_scores("*", "builtin")))]
            )
        print_table(["Design", "Mean IQS: rare, low, common"], rows)

    def measure_prediction(self) -> None:
        length_mb = self.arguments.prediction_mb
        targets = self.write_samples("targets", self.samples[::5])
        extract = f"bcftools view -r X:9500000-{X_START + int(1e6 * length_mb) + 500_000}"
        run_once(f"{extract} -S ^{targets} {self.data / X_HAPLOTYPES} -o panel.bcf", self.cache)
        peers = self.run_x_study(
            "prediction",
            length_mb,
            self.arrays,
            samples=targets,
            panel=self.cache / "panel.bcf",
            imputers="builtin,beagle,minimac4",
        )
        loo = self.run_x_study("prediction_loo", length_mb, self.arrays)

        def rank_arrays(study: Study, imputer: str) -> NDArray[np.float64]:
            scores = (study.read_scores(array, imputer, has_typed=True) for array in self.arrays)
            return np.array([compute_class_means(table) for table in scores]).T

        def pool_variants(imputer: str) -> Scores:
            return {
                (array, key[0], key[1] + " " + key[2]): value
                for array in self.arrays
                for key, value in peers.read_scores(array, imputer).items()
            }

        predictions = [rank_arrays(study, "builtin") for study in (peers, loo)]
        builtin = pool_variants("builtin")
        mafs, predicted = np.array(list(builtin.values())).T
        classes = [(mafs > lower) & (mafs <= upper) for lower, upper in MAF_CLASSES.values()]
        rows = []
        for imputer in "beagle", "minimac4":
            means, scores = rank_arrays(peers, imputer), pool_variants(imputer)
            actual = np.array([scores[key][1] for key in builtin])
            columns = [
                *(
                    list(map(compute_spearman, prediction, means, strict=True))
                    for prediction in predictions
                ),
                [np.corrcoef(predicted[mask], actual[mask])[0, 1] for mask in classes],
                [(predicted - actual)[mask].mean() for mask in classes],
            ]
            rows.append([imputer, *map(format_values, columns)])
        header = ["Spearman, same design", "Spearman, loo", "Per-variant r", "IQS offset"]
        print_table(["Rare, low, common", *header], rows)

    def measure_cost(self) -> None:
        length_mb = self.arguments.beagle_mb
        loo = self.run_x_study("cost", 10, ARRAY_PAIR, region=format_x_region(COST_START, 10))
        region = format_x_region(COST_START, length_mb)
        beagle = self.run_x_study(
            "beagle", length_mb, ARRAY_PAIR, region=region, imputers="beagle", folds=5
        )
        rows = [("loo, 10 Mb", loo), (f"5 Beagle folds, {length_mb} Mb", beagle)]
        print_table(COST_HEADER, (format_cost(*row) for row in rows))

    def measure_all_arrays(self) -> None:
        groups = self.cache / "groups.tsv"
        groups.write_text("".join(f"{row[0]}\t{row[2]}\n" for row in self.samples))
        length_mb = self.arguments.arrays_mb
        study = self.run_x_study("arrays", length_mb, self.arrays, groups=groups)
        print_table(COST_HEADER, [format_cost(f"23 arrays, {length_mb} Mb, by population", study)])
        print_task_costs(study)

    def measure_autosome(self) -> None:
        arrays = sorted((self.data / "arrays/chr20_b37").iterdir())
        study = run_study(
            self.cache / "autosome",
            genotypes=self.data / "sequence/1kg_phase1_chr20_9-11Mb.vcf.gz",
            map=self.data / "sequence/chr20_8-12Mb.b37.gmap.gz",
            array=",".join(map(str, arrays)),
            imputers="builtin",
        )
        print_table(COST_HEADER, [format_cost(f"{len(arrays)} arrays, chromosome 20", study)])
        print_task_costs(study)

    def measure_resume(self) -> None:
        options = self.get_x_options(2, ARRAY_PAIR) | {"chunk_size": 500_000, "buffer": 100_000}
        expected = read_accuracy_tables(run_study(self.cache / "undisturbed", **options))
        kill_study(self.cache / "resumed", options, "EVALUATE", 3)
        resumed = finish_study(self.cache / "resumed", options)
        actual = read_accuracy_tables(resumed)
        cached_count = sum(task["status"] == "CACHED" for task in resumed.read_trace())
        equal_count = sum(actual.get(name) == text for name, text in expected.items())
        print_table(
            ["Tasks reused after a kill", "Tables", "Identical"],
            [[str(count) for count in (cached_count, len(expected), equal_count)]],
        )

    def measure_scaling(self) -> None:
        """Counts imputiq-evaluate alone, as the start of Nextflow would hide its growth."""
        rows = []
        for step, length_mb in (10, 10), (1, 1), (1, 10):
            samples = self.write_samples("subset", self.samples[::step])
            region = format_x_region(X_START, length_mb)
            run_once(
                f"bcftools view -r {region} -S {samples} {self.data / X_HAPLOTYPES} -o subset.bcf;"
                'awk \'BEGIN { print "sample\\tsource\\tfold" } { print $1 "\\tcohort\\t" NR }\''
                f" {samples} >folds.tsv",
                self.cache,
            )
            command = (
                f"imputiq-evaluate --design loo --genotypes subset.bcf --map {self.data / X_MAP}"
            )
            for index, array in enumerate(ARRAY_PAIR):
                command += f" --typed {index}={self.data}/arrays/chrX_b37/{array}.tsv.gz"
            cost = run_once(f"{command} --folds folds.tsv --threads 1 --out scaling", self.cache)
            rows.append([str(len(self.samples[::step])), str(length_mb), f"{cost.cpu_s:.1f}"])
        print_table(["Samples", "Mb", "CPU, s"], rows)

    def measure_chromosome(self) -> None:
        if not self.arguments.chromosome:
            return
        genotypes, genetic_map, *arrays = (path.resolve() for path in self.arguments.chromosome)
        study = run_study(
            self.cache / "chromosome",
            genotypes=genotypes,
            map=genetic_map,
            array=",".join(map(str, arrays)),
            chain=self.data / "chains/hg38ToHg19.over.chain.gz",
            imputers="builtin",
        )
        name = f"{len(arrays)} arrays, {genotypes.stat().st_size / 1e6:.0f} MB of genotypes"
        print_table(COST_HEADER, [format_cost(name, study)])
        print_task_costs(study)


CASES: dict[str, Callable[[Benchmark], None]] = {
    "leakage": Benchmark.measure_leakage,
    "prediction": Benchmark.measure_prediction,
    "cost": Benchmark.measure_cost,
    "arrays": Benchmark.measure_all_arrays,
    "autosome": Benchmark.measure_autosome,
    "resume": Benchmark.measure_resume,
    "scaling": Benchmark.measure_scaling,
    "chromosome": Benchmark.measure_chromosome,
}


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="./run bench genome", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="as for ./run bench impute")
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "bench")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--beagle-mb", type=float, default=10, help="length for Beagle's folds")
    parser.add_argument("--arrays-mb", type=float, default=20, help="length for all 23 arrays")
    parser.add_argument("--prediction-mb", type=float, default=3)
    parser.add_argument(
        "--chromosome",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="a whole chromosome and its map on GRCh37, then arrays on GRCh38",
    )
    benchmark = Benchmark(parser.parse_args(argv))
    for name in benchmark.arguments.only:
        CASES[name](benchmark)
