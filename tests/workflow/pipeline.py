"""Runs the pipeline under real Nextflow, and reads what it publishes."""

import os
import re
import subprocess
from collections import namedtuple
from functools import cached_property
from pathlib import Path
from statistics import mean

from tests.cohorts import is_on_omni, load_example
from tests.files import read_json, read_table, write_lines
from tests.paths import BIN, ROOT
from tests.stages import format_options
from tests.vcf import Row

NEXTFLOW = os.environ.get("NEXTFLOW", ROOT / "build/nextflow/nextflow")
TEST_DIRECTORY = Path(__file__).parent
TASK_LINE = re.compile(r"\[(\w\w/\w{6})\] (Submitted|Cached) process > (?:\w+:)*(.*)")
Task = namedtuple("Task", "name status directory")

COHORT = load_example("cohort", 16, 1_150_000).map(Row.erase_phase)
PANEL = load_example("panel", 80, 1_150_000)
TYPED = COHORT.filter(is_on_omni)


def make_environment(*extra_path):
    path = os.pathsep.join(map(str, [*extra_path, BIN, os.environ["PATH"]]))
    return os.environ | {"PATH": path, "NXF_PLUGINS_DEFAULT": "false", "NXF_ANSI_LOG": "false"}


def build_command(*arguments, **options):
    """One thread a task, so that Beagle gives the same result on any machine."""
    options = {"max_cpus": 1, "max_memory": "2.GB"} | options
    config = TEST_DIRECTORY / "test.config"
    return [NEXTFLOW, "run", ROOT, "-c", config, *arguments, *format_options(options, "_")]


def write_samplesheet(path, experiments):
    columns = sorted({column for row in experiments.values() for column in row})
    rows = [
        ",".join(f'"{field}"' for field in [name, *(row.get(column, "") for column in columns)])
        for name, row in experiments.items()
    ]
    return write_lines(path, [",".join(["experiment", *columns]), *rows])


def write_plink(vcf, prefix, *options):
    source = vcf.write(prefix.with_suffix(".vcf"))
    arguments = ["plink2", "--vcf", source, "--const-fid", *options, "--out", prefix]
    subprocess.run(arguments, check=True, capture_output=True)


class PublishedTables:
    """What is published for one experiment, array and imputer."""

    def __init__(self, directory):
        self.directory = directory

    def get_path(self, suffix):
        (path,) = self.directory.glob(f"*.{suffix}")
        return path

    @property
    def variants(self):
        return read_table(self.get_path("variants.tsv.gz"))

    @property
    def description(self):
        return read_json(self.get_path("run.json"))

    def get_excluded(self, reason):
        return [
            row for row in read_table(self.get_path("excluded.tsv.gz")) if row["reason"] == reason
        ]

    def get_scores(self):
        """Without the chromosome's spelling or the IDs."""
        columns = ["pos", "ref", "alt", "n", "maf", "iqs", "r2", "concordance", "info"]
        return [[row[column] for column in columns] for row in self.variants]

    def compute_mean(self, statistic, above_maf=0.05, up_to_maf=0.5):
        selected = [row for row in self.variants if above_maf < float(row["maf"]) <= up_to_maf]
        return mean(float(row[statistic]) for row in selected)


class PipelineRun:
    def __init__(self, directory, *arguments, expect_failure=False, extra_path=(), **options):
        process = subprocess.run(
            build_command(*arguments, **options),
            cwd=directory,
            env=make_environment(*extra_path),
            capture_output=True,
            text=True,
            timeout=1800,
        )
        self.directory = directory
        self.results = directory / options.get("outdir", "results")
        self.log = process.stdout + process.stderr
        assert (process.returncode != 0) == expect_failure, self.log

    def get_tables(self, experiment, imputer="beagle", array="omni"):
        return PublishedTables(self.results / "accuracy" / experiment / array / imputer)

    def list_tasks(self, status="COMPLETED"):
        """Such as "BEAGLE (plain.omni.chunk0001.round01.fold01)"."""
        return [task.name for task in self.tasks if task.status == status]

    def find_work_directories(self, name_prefix):
        return [task.directory for task in self.tasks if task.name.startswith(name_prefix)]

    @cached_property
    def tasks(self):
        tasks = []
        for hash_prefix, event, name in TASK_LINE.findall(self.log):
            directory = next(self.directory.glob(f"work/{hash_prefix}*"))
            exit_file = directory / ".exitcode"
            status = (
                "COMPLETED" if exit_file.exists() and exit_file.read_text() == "0" else "FAILED"
            )
            tasks.append(Task(name, "CACHED" if event == "Cached" else status, directory))
        return tasks
