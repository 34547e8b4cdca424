"""Repeats the SWITCH paper's experiments, and prints them as Markdown tables.

It needs one phased chromosome of YRI, CEU, JPT and CHB people, such as HapMap 3's.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from tests.paths import BIN

PAIRS = [("YRI", "CEU"), ("CEU", "JPT"), ("JPT", "CHB")]
# Each method's options, and whether it is given the panels.
TABLE_1 = {
    "uSWITCH-ANC": ("--model uswitch", True),
    "LAMP-ANC": ("--model lamp", True),
    "MHMM, panels' pairs": ("--model mhmm --pairs panels", True),
    "uSWITCH": ("--model uswitch", False),
    "LAMP": ("--model lamp", False),
}
BACKGROUND_LD = {
    "SWITCH-MHMM, panels' pairs": ("--model switch-mhmm --pairs panels", True),
    "MHMM, cohort's pairs": ("--model mhmm", True),
    "SWITCH-MHMM, cohort's pairs": ("--model switch-mhmm", True),
    "SWITCH": ("--model switch", True),
}
PAIRED = [
    ("uSWITCH", "LAMP"),
    ("uSWITCH", "LAMP-ANC"),
    ("uSWITCH-ANC", "LAMP-ANC"),
    ("uSWITCH-ANC", "SWITCH-MHMM, cohort's pairs"),
    ("SWITCH-MHMM, cohort's pairs", "SWITCH"),
    ("SWITCH-MHMM, cohort's pairs", "SWITCH-MHMM, panels' pairs"),
    ("SWITCH-MHMM, panels' pairs", "MHMM, panels' pairs"),
]
Scores = dict[str, Any]


def run_program(program: str, *arguments: object) -> None:
    command = [str(BIN / f"imputiq-{program}"), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        raise SystemExit(result.stderr)


@dataclass
class PaperSimulation:
    """The paper's design: an 80:20 mix after seven generations, with phase erased."""

    args: argparse.Namespace
    directory: Path
    pair: tuple[str, str]
    seed: int

    def __post_init__(self) -> None:
        self.mix = f"{self.pair[0]}=0.8,{self.pair[1]}=0.2"
        self.common_options = ["--map", self.args.map, "--threads", self.args.threads]
        sources = ["--haplotypes", self.args.haplotypes, "--populations", self.args.populations]
        design = ["--mix", self.mix, "--people", self.args.people, "--seed", self.seed]
        design.append("--erase-phase")
        run_program(
            "admix",
            "simulate",
            *sources,
            *design,
            *self.common_options,
            "--out",
            self.directory / "case",
        )

    def infer_ancestry(self, options: str, with_panels: bool) -> None:
        inputs = ["--genotypes", self.directory / "case.admixed.vcf.gz", *self.common_options]
        if with_panels:
            inputs += ["--reference", self.directory / "case.panel.vcf.gz"]
            inputs += ["--populations", self.directory / "case.populations.tsv"]
        run_program(
            "switch",
            *inputs,
            *options.split(),
            "--generations",
            7,
            "--out",
            self.directory / "calls",
        )

    def evaluate_model(self, options: str, with_panels: bool) -> Scores:
        self.infer_ancestry(f"{options} --alpha {self.mix if with_panels else 0.8}", with_panels)
        arguments: list[object] = ["--calls", self.directory / "calls.msp.tsv"]
        arguments += ["--recombinations", self.directory / "calls.recombinations.tsv"]
        for name in ("truth", "sites", "crossovers"):
            arguments += [f"--{name}", self.directory / f"case.{name}.tsv"]
        run_program("admix", "evaluate", *arguments, "--out", self.directory / "scores")
        return dict(json.loads((self.directory / "scores.summary.json").read_text())["accuracy"])

    def measure_frequency_errors(self) -> list[float]:
        """Mean errors, in percent, of uSWITCH and the naive estimator for the minor ancestor."""
        major, minor = self.pair
        founders = (self.directory / "case.founders.tsv").read_text().splitlines()
        names = ",".join(line.split()[0] for line in founders if line.split()[1] == minor)
        query = ["bcftools", "query", "-s", names, "-f", "[%GT]\n", self.args.haplotypes]
        calls = subprocess.run(query, check=True, capture_output=True, text=True).stdout.split()
        truth = np.array([row.count("1") / (2 * row.count("|")) for row in calls])
        errors = []
        for alpha_option, column in (("", minor), (f"--alpha {self.mix}", f"naive_{minor}")):
            self.infer_ancestry(
                f"--model uswitch --panels {major} --unsampled {minor} {alpha_option}", True
            )
            table = np.genfromtxt(self.directory / "calls.frequencies.tsv.gz", names=True)
            absolute_errors = np.abs(table[column] - truth)[~np.isnan(table[column])]
            errors.append(100 * float(absolute_errors.mean()) if absolute_errors.size else np.nan)
        return errors

    def read_trace(self) -> np.ndarray:
        rows = (self.directory / "calls.trace.tsv").read_text().splitlines()[1:]
        return np.array([row.split("\t")[2].split(",") for row in rows], dtype=float)


def compute_signed_rank_p(differences: np.ndarray) -> float:
    """Wilcoxon's two-sided test, exact."""
    differences = differences[differences != 0]
    ranks = np.argsort(np.argsort(np.abs(differences))) + 1
    rank_sum_counts = np.ones(1)
    for rank in ranks:
        rank_sum_counts = np.pad(rank_sum_counts, (0, rank)) + np.pad(rank_sum_counts, (rank, 0))
    smaller = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    return float(min(1, 2 * rank_sum_counts[: smaller + 1].sum() / rank_sum_counts.sum()))


def compute_scale_reduction(chains: list[np.ndarray]) -> float:
    """Brooks and Gelman's multivariate potential scale reduction factor."""
    count, length = len(chains), len(chains[0])
    within = np.mean([np.cov(chain.T) for chain in chains], axis=0)
    between = np.cov(np.array([chain.mean(axis=0) for chain in chains]).T)
    largest = np.linalg.eigvals(np.linalg.solve(within, between)).real.max()
    return float((length - 1) / length + (count + 1) / count * largest)


def print_row(*fields: object) -> None:
    print("|", " | ".join(map(str, fields)), "|", flush=True)


def format_mean_sd(values: Any) -> str:
    return f"{np.mean(values):.1f} ± {np.std(values, ddof=1):.1f}"


def get_percentages(runs: list[Scores], measure: str = "diploid") -> np.ndarray:
    return 100 * np.array([scores[measure] for scores in runs])


def print_events(name: str, runs: list[Scores]) -> None:
    def format_mean(kind: str, rule: str, measure: str = "f") -> str:
        return f"{100 * np.mean([scores[kind][rule][measure] for scores in runs]):.1f}"

    for kind in ("recombinations", "breakpoints"):
        fields = [
            f"{format_mean(kind, rule)}"
            f" ({format_mean(kind, rule, 'precision')}/{format_mean(kind, rule, 'recall')})"
            f" null {format_mean(kind, rule + '_null')}"
            for rule in ("pooled", "by_person")
        ]
        print_row(name, kind, *fields)


def compare_models(args: argparse.Namespace, directory: Path) -> None:
    scores: dict[tuple[tuple[str, str], str], list[Scores]] = {}
    errors: dict[tuple[str, str], list[list[float]]] = {pair: [] for pair in PAIRS}
    for pair, index in product(PAIRS, range(2 * args.seeds)):
        if pair != PAIRS[0] and index >= args.seeds:
            continue
        simulation = PaperSimulation(args, directory, pair, args.first_seed + index)
        for name, method in (TABLE_1 | (BACKGROUND_LD if pair == PAIRS[0] else {})).items():
            scores.setdefault((pair, name), []).append(simulation.evaluate_model(*method))
        if index < args.seeds:
            errors[pair].append(simulation.measure_frequency_errors())

    print("\nTable 1: diploid accuracy of", ", ".join(map("-".join, PAIRS)))
    for name in TABLE_1:
        print_row(name, *(format_mean_sd(get_percentages(scores[pair, name])) for pair in PAIRS))
    print_row(
        "Commonest state",
        *(format_mean_sd(get_percentages(scores[p, "LAMP"], "commonest_state")) for p in PAIRS),
    )
    print("\nTable 2: F (precision/recall), pooled and by person")
    for name in ["MHMM, panels' pairs", *BACKGROUND_LD, "uSWITCH-ANC"]:
        print_events(name, scores[PAIRS[0], name])
    print("\nTable 3: mean error of the unsampled ancestor's frequencies")
    for column, name in enumerate(["uSWITCH", "Naive"]):
        print_row(name, *(format_mean_sd([row[column] for row in errors[pair]]) for pair in PAIRS))
    print("\nBackground LD, and paired tests")
    for name in BACKGROUND_LD:
        print_row(name, format_mean_sd(get_percentages(scores[PAIRS[0], name])))
    for first, second in PAIRED:
        gains = get_percentages(scores[PAIRS[0], first]) - get_percentages(scores[PAIRS[0], second])
        print_row(first, second, f"{gains.mean():+.3f}", f"{compute_signed_rank_p(gains):.3f}")


def compare_inference(args: argparse.Namespace, directory: Path) -> None:
    simulation = PaperSimulation(args, directory, PAIRS[0], args.first_seed)

    def measure_accuracy(options: str) -> float:
        options += f" --mcmc-iterations {args.mcmc_iterations}"
        return float(100 * simulation.evaluate_model(options, False)["diploid"])

    print("\nInference, without panels")
    print_row("uSWITCH", f"{measure_accuracy('--model uswitch'):.1f}")
    print_row("MCMC from LAMP", f"{measure_accuracy('--model mcmc'):.1f}")
    from_random, chains = [], []
    for seed in range(1, 6):
        from_random.append(measure_accuracy(f"--model mcmc --mcmc-start random --seed {seed}"))
        chains.append(simulation.read_trace())
    print_row("MCMC from five random starts", format_mean_sd(from_random))
    print_row("Their scale reduction factor", f"{compute_scale_reduction(chains):.2f}")
    for start in ("lamp", "random"):
        unpruned = measure_accuracy(f"--model mcmc --mcmc-start {start} --mcmc-unpruned")
        print_row(f"MCMC from {start}, not pruned", f"{unpruned:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("haplotypes", "populations", "map"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--seeds", type=int, default=5, help="YRI-CEU gets twice as many")
    parser.add_argument("--first-seed", type=int, default=201)
    parser.add_argument("--people", type=int, default=500)
    parser.add_argument("--mcmc-iterations", type=int, default=1000)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        compare_models(args, Path(directory))
        compare_inference(args, Path(directory))


if __name__ == "__main__":
    main()
