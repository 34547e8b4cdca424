"""Accuracy, CPU time and memory of imputiq-impute beside Beagle, Minimac4 and SHAPEIT4."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.bench import impute_inputs as inputs
from tests.bench.impute_metrics import MAF_CLASSES, Metrics
from tests.bench.impute_tools import (
    BUILTIN,
    Tool,
    build_beagle,
    build_builtin,
    build_minimac,
    build_shapeit,
    measure_tool,
)
from tests.bench.inputs import ensure_cached
from tests.bench.timing import print_table
from tests.paths import ROOT

HEADER = [
    "Case",
    "Tool",
    "Squared error x1000: rare, low, common",
    "Rare calls at 0.9: right, % (calls)",
    "Switch errors, % (all, without singletons)",
    "CPU, s",
    "CPU, µs a genotype",
    "Wall, s",
    "Memory, MB",
]
DATA_HELP = """directory with sequence/ (1000 Genomes phase 1), haplotypes/ (HapMap 3) and arrays/,
named as in impute_inputs.py; without it, only the simulated cases run"""
DENSE_ARRAY, SPARSE_ARRAY = "axiom_pmda", "axiom_ukb_wcsg"


@dataclass(frozen=True)
class Dataset:
    """`prepare` writes the input files into the directory that it is given."""

    name: str
    prepare: Callable[[Path], None]


@dataclass(frozen=True)
class Case:
    name: str
    dataset: Dataset
    tools: list[Tool]
    has_known_phase: bool = False


def define_simulation(length_kb: int, spacing_bp: int, targets: int, panel: int) -> Dataset:
    prepare = partial(inputs.prepare_simulation, 1000 * length_kb, spacing_bp, targets, panel)
    return Dataset(f"simulation-{length_kb}-{spacing_bp}-{targets}-{panel}", prepare)


def define_real_cases(data: Path) -> Iterator[Case]:
    def define_x(start_mb: int, end_mb: int, array: str, panel: int) -> Dataset:
        prepare = partial(inputs.prepare_x_array, start_mb, end_mb, array, panel, data)
        return Dataset(f"x-{start_mb}-{end_mb}-{array}-{panel}", prepare)

    imputers = [build_builtin(), build_beagle(), build_minimac()]
    for density, array in (("dense", DENSE_ARRAY), ("sparse", SPARSE_ARRAY)):
        yield Case(f"x-{density}-panel200", define_x(17, 20, array, 200), imputers, True)
        large = define_x(22, 25, array, 729)
        yield Case(f"x-{density}-panel729", large, [*imputers, build_shapeit()], True)
    for density, array in (("dense", "mega"), ("sparse", "infinium_core")):
        dataset = Dataset(f"20-{array}", partial(inputs.prepare_chromosome_20, array, 1000, data))
        yield Case(f"chr20-{density}-panel1000", dataset, imputers)
    tools = [build(is_phased=True) for build in (build_builtin, build_beagle, build_minimac)]
    yield Case("phased-target", define_x(22, 25, DENSE_ARRAY, 729), tools)
    tools = [build(has_panel=False) for build in (build_builtin, build_beagle, build_shapeit)]
    dataset = Dataset("x-sequence", partial(inputs.prepare_x_sequence, 20, 21, data))
    yield Case("sequence-phasing", dataset, tools, True)
    tools = [build_builtin(), *(build_beagle(ne=ne) for ne in (100, 1000, 10_000))]
    for size, panel in ((80, 240), (200, 100)):
        dataset = Dataset(f"herd-{size}-{panel}", partial(inputs.prepare_herd, size, panel, data))
        yield Case(f"herd{size}-panel{panel}", dataset, tools, True)
    for end_mb in (18, 30):
        dataset = define_x(15, end_mb, SPARSE_ARRAY, 200)
        yield Case(f"memory-{end_mb - 15}mb", dataset, [build_builtin()])
    for threads in (1, 2):
        dataset = define_x(15, 30, SPARSE_ARRAY, 200)
        yield Case(f"threads{threads}-15mb", dataset, [build_builtin(threads=threads)])


def define_simulated_cases() -> Iterator[Case]:
    cohort = define_simulation(1000, 4000, 2000, 200)
    yield Case(
        "large-cohort", cohort, [build_builtin(), build_beagle(), build_beagle(ne=10_000)], True
    )
    for panel in (2000, 20_000):
        dataset = define_simulation(500, 2000, 200, panel)
        yield Case(f"simulated-panel{panel}", dataset, [build_builtin(), build_beagle()], True)
    for targets in (200, 2000, 8000):
        dataset = define_simulation(1000, 4000, targets, 200)
        yield Case(f"memory-{targets}-targets", dataset, [build_builtin()])
    for threads in (1, 2):
        yield Case(f"threads{threads}-2000-targets", cohort, [build_builtin(threads=threads)])


def format_metrics(metrics: Metrics) -> list[str]:
    errors = calibration = switches = genotype_cost = ""
    if "genotypes" in metrics:
        errors = ", ".join(f"{metrics[name]:.3f}" for name in MAF_CLASSES)
        genotype_cost = f"{1e6 * metrics['cpu_s'] / metrics['genotypes']:.2f}"
    if call_count := metrics.get("rare_calls"):
        calibration = f"{100 * metrics['correct_rare_calls'] / call_count:.0f} ({call_count})"
    if pair_count := metrics.get("heterozygote_pairs"):
        switches = f"{100 * metrics['switches'] / pair_count:.2f}"
        switches += f" ({metrics['switches']}, {metrics['non_singleton_switches']})"
    cpu_s, wall_s = (f"{metrics[name]:.2f}" for name in ("cpu_s", "wall_s"))
    memory_mb = f"{metrics['memory_mb']:.0f}"
    return [errors, calibration, switches, cpu_s, genotype_cost, wall_s, memory_mb]


def format_ratios(builtin: Metrics, peers: dict[str, Metrics]) -> list[str]:
    """Ratios to the best peer's value. Costs are relative to the peers that do the same task."""

    def format_ratio(metric: str, candidates: dict[str, Metrics]) -> str:
        values = [peer[metric] for peer in candidates.values() if metric in peer]
        best = min(values, default=0)
        return f"{builtin[metric] / best:.3f}" if metric in builtin and best else ""

    comparable = {
        name: peer
        for name, peer in peers.items()
        if name.startswith("Beagle") or name == "Minimac4"
    }
    errors = ", ".join(filter(None, (format_ratio(name, peers) for name in MAF_CLASSES)))
    cpu, memory = format_ratio("cpu_s", comparable), format_ratio("memory_mb", comparable)
    return [errors, "", format_ratio("switches", peers), cpu, "", "", memory]


def ensure_dataset(dataset: Dataset, cache: Path) -> Path:
    directory = cache / dataset.name
    directory.mkdir(parents=True, exist_ok=True)
    return ensure_cached(directory, partial(dataset.prepare, directory))


def run_case(case: Case, cache: Path, rerun_peers: bool) -> Iterator[list[str]]:
    directory = ensure_dataset(case.dataset, cache)
    results = {}
    for tool in case.tools:
        results[tool.name] = measure_tool(tool, directory, case.has_known_phase, rerun_peers)
        yield [case.name, tool.name, *format_metrics(results[tool.name])]
    builtin = results.pop(BUILTIN)
    if results:
        yield [case.name, "**ratio to the best peer**", *format_ratios(builtin, results)]


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="./run bench impute", description=__doc__)
    parser.add_argument("--data", type=Path, metavar="DIRECTORY", help=DATA_HELP)
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "bench")
    parser.add_argument(
        "--only", nargs="+", default=[""], metavar="TEXT", help="cases whose name contains a TEXT"
    )
    parser.add_argument("--rerun-peers", action="store_true", help="ignore their cached results")
    args = parser.parse_args(argv)
    cases = [
        *(define_real_cases(args.data.resolve()) if args.data else ()),
        *define_simulated_cases(),
    ]
    selected = [case for case in cases if any(text in case.name for text in args.only)]
    if not selected:
        parser.error(f"--only matches none of: {', '.join(case.name for case in cases)}")
    cache = args.cache.resolve() / "impute"
    print_table(
        HEADER, (row for case in selected for row in run_case(case, cache, args.rerun_peers))
    )


if __name__ == "__main__":
    main()
