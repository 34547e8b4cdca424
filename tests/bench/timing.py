"""Times shell commands, and prints tables."""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tests.paths import BIN


@dataclass(frozen=True, order=True)
class Cost:
    cpu_s: float
    wall_s: float
    memory_mb: float


def get_children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(command: str, directory: Path) -> Cost:
    """GNU time reports the memory: a child of Python would be charged with Python's own."""
    environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"}
    with tempfile.NamedTemporaryFile("r") as usage:
        timed = ["time", "-f", "%M", "-o", usage.name, "bash", "-euo", "pipefail", "-c", command]
        before, start = get_children_cpu_s(), time.perf_counter()
        result = subprocess.run(
            timed, cwd=directory, env=environment, capture_output=True, text=True
        )
        wall_s, cpu_s = time.perf_counter() - start, get_children_cpu_s() - before
        if result.returncode:
            raise SystemExit(f"{command}\n{result.stderr[-2000:]}")
        return Cost(cpu_s, wall_s, int(usage.read()) / 1024)


def select_best_cost(runs: list[Cost]) -> Cost:
    return Cost(min(runs).cpu_s, min(run.wall_s for run in runs), min(runs).memory_mb)


def needs_another_run(runs: list[Cost]) -> bool:
    elapsed_s = sum(run.wall_s for run in runs)
    return len(runs) < 20 and elapsed_s < (60 if len(runs) < 3 else 15)


def measure_interleaved(commands: list[str], directory: Path) -> list[Cost]:
    """Each command's minimum cost. Runs are interleaved, so that load does not bias the ratios."""
    runs: dict[str, list[Cost]] = {command: [] for command in commands}
    while pending := [command for command in commands if needs_another_run(runs[command])]:
        for command in pending:
            runs[command].append(run_once(command, directory))
    return [select_best_cost(runs[command]) for command in commands]


def measure_command(command: str, directory: Path) -> Cost:
    return measure_interleaved([command], directory)[0]


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
