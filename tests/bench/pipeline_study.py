"""Runs the pipeline on a study, and measures its cost."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tests.bench.timing import get_children_cpu_s
from tests.files import read_table
from tests.paths import BIN, ROOT
from tests.stages import format_options

NEXTFLOW = os.environ.get("NEXTFLOW", ROOT / "build/nextflow/nextflow")
Scores = dict[tuple[str, str, str], tuple[float, float]]  # MAF and IQS, by position and alleles.
UNITS = {"ms": 1e-3, "s": 1, "m": 60, "h": 3600, "B": 1e-9, "KB": 1e-6, "MB": 1e-3, "GB": 1}


def parse_quantity(text: str) -> float:
    """A duration of the trace in seconds, or a size in GB."""
    parts = re.findall(r"([\d.]+) ?([A-Za-z]+)", text)
    return sum(float(number) * UNITS[unit] for number, unit in parts)


@dataclass(frozen=True)
class Study:
    """One finished run of the pipeline. `memory_mb` is the peak sum over all its processes."""

    directory: Path
    cpu_s: float
    memory_mb: float
    work_mb: float

    def read_trace(self) -> list[dict[str, str]]:
        return read_table(self.directory / "results/pipeline_info/trace.tsv")

    def sum_task_cpu_s(self) -> dict[str, float]:
        """By process. Nextflow's own time is not among them."""
        seconds: dict[str, float] = defaultdict(float)
        for task in self.read_trace():
            process = task["name"].split()[0].rpartition(":")[2]
            seconds[process] += (
                parse_quantity(task["realtime"]) * float(task["%cpu"].rstrip("%")) / 100
            )
        return seconds

    def read_scores(self, array: str, imputer: str, has_typed: bool = False) -> Scores:
        (directory,) = self.directory.glob(
            f"results/accuracy/*/{array.replace('.', '?')}/{imputer}"
        )
        (variants,) = directory.glob("*.variants.tsv.gz")
        scores = {
            (row["pos"], row["ref"], row["alt"]): (float(row["maf"]), float(row["iqs"]))
            for row in read_table(variants)
            if row["iqs"] != "NA"
        }
        (excluded,) = directory.glob("*.excluded.tsv.gz")
        for row in read_table(excluded) if has_typed else []:
            if row["reason"] == "typed" and row["minor_count"] not in ("0", "NA"):
                maf = int(row["minor_count"]) / int(row["allele_count"])
                scores[row["pos"], row["ref"], row["alt"]] = (maf, 1.0)
        return scores


def measure_session_memory_mb(session: int) -> float:
    sizes = subprocess.run(["ps", "-o", "rss=", "--sid", str(session)], capture_output=True).stdout
    return sum(map(int, sizes.split())) / 1024


def start_study(directory: Path, options: dict[str, object]) -> subprocess.Popen[bytes]:
    """Resumes what the directory holds, and appends to its log."""
    arguments = format_options(options | {"outdir": "results"}, "_")
    environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "NXF_ANSI_LOG": "false"}
    directory.mkdir(parents=True, exist_ok=True)
    with (directory / "log").open("a") as log:
        return subprocess.Popen(
            [NEXTFLOW, "run", ROOT, "-resume", *arguments],
            cwd=directory,
            env=environment,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def finish_study(directory: Path, options: dict[str, object]) -> Study:
    before, memory_mb = get_children_cpu_s(), 0.0
    process = start_study(directory, options)
    while process.poll() is None:
        memory_mb = max(memory_mb, measure_session_memory_mb(process.pid))
        time.sleep(2)
    if process.returncode:
        raise SystemExit((directory / "log").read_text()[-3000:])
    files = [path for path in (directory / "work").rglob("*") if not path.is_symlink()]
    work_mb = sum(path.stat().st_size for path in files) / 1e6
    return Study(directory, get_children_cpu_s() - before, memory_mb, work_mb)


def run_study(directory: Path, **options: object) -> Study:
    shutil.rmtree(directory, ignore_errors=True)
    return finish_study(directory, options)


def kill_study(directory: Path, options: dict[str, object], process_name: str, count: int) -> None:
    """Starts a new study, and kills it a second after `count` such tasks have been submitted."""
    shutil.rmtree(directory, ignore_errors=True)
    process = start_study(directory, options)
    while (directory / "log").read_text().count(f":{process_name} (") < count:
        if process.poll() is not None:
            raise SystemExit(f"{directory}: the run ended before {count} {process_name} tasks")
        time.sleep(0.1)
    time.sleep(1)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
