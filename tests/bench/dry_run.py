"""Compares the estimates of --dry_run with the traces of real runs."""

import argparse
import re
from pathlib import Path

from tests.bench.genome import ARRAY_PAIR, X_START
from tests.bench.impute_inputs import X_HAPLOTYPES, X_MAP
from tests.bench.pipeline_study import parse_quantity, run_study
from tests.bench.timing import print_table
from tests.files import read_lines, write_lines
from tests.paths import ROOT


def compare_estimate(name: str, directory: Path, options: dict[str, object]) -> list[str]:
    log = (run_study(directory / "dry", dry_run=True, **options).directory / "log").read_text()
    (total,) = re.findall(r"^Total +(.*)", log, re.M)
    task_count, cpu_hours, peak_gb, disk_gb = map(float, total.split())
    study = run_study(directory / "real", **options)
    trace = study.read_trace()
    cpu_s = sum(study.sum_task_cpu_s().values())
    pairs = [
        (task_count, len(trace)),
        (3600 * cpu_hours, cpu_s),
        (1000 * peak_gb, 1000 * max(parse_quantity(task["peak_rss"]) for task in trace)),
        (1000 * disk_gb, study.work_mb),
    ]
    return [name, *(f"{estimate:.0f} ({actual:.0f})" for estimate, actual in pairs)]


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./run bench dry-run", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="as for ./run bench genome")
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "bench")
    arguments = parser.parse_args(argv)
    data, cache = arguments.data.resolve(), arguments.cache.resolve() / "dry_run"
    names = [line.split()[0] for line in read_lines(data / "sequence/samples.tsv")]
    arrays = [f"{data}/arrays/chrX_b37/{name}.tsv.gz" for name in ARRAY_PAIR]
    common: dict[str, object] = {
        "genotypes": data / X_HAPLOTYPES,
        "map": data / X_MAP,
        "max_cpus": 1,
    }
    cases: dict[str, dict[str, object]] = {
        "Leave-one-out": {
            "region": f"X:{X_START + 1}-{X_START + 2_000_000}",
            "array": ",".join(arrays),
            "imputers": "builtin",
        },
        "Sampled windows": {
            "region": f"X:{X_START + 1}-{X_START + 5_000_000}",
            "samples": write_lines(cache / "samples.txt", names[::4]),
            "array": arrays[0],
            "imputers": "beagle,minimac4",
            "folds": 2,
            "sample_windows": 2,
            "window_size": 500_000,
            "buffer": 100_000,
        },
    }
    print_table(
        ["Estimate (real)", "Tasks", "CPU, s", "Peak memory, MB", "Work directory, MB"],
        [
            compare_estimate(name, cache / str(index), common | options)
            for index, (name, options) in enumerate(cases.items())
        ],
    )
