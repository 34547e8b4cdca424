"""Runs the pipeline as a user would, and reads the tables that it publishes."""

import os
import subprocess
from pathlib import Path

from tests.files import read_table, read_text
from tests.paths import BIN, ROOT

BUILD = ROOT / "build"
NEXTFLOW = os.environ.get("NEXTFLOW", str(BUILD / "nextflow/nextflow"))
SIMULATED = ROOT / "tests/data/simulated"

WORKFLOWS = {
    "accuracy": ["--imputers", "beagle,minimac4"],
    "ancestry": [
        *("--workflow", "ancestry", "--max_cpus", "1", "--max_memory", "2.GB"),
        *("--genotypes", SIMULATED / "admixed.vcf.gz"),
        *("--reference", SIMULATED / "panel.vcf.gz"),
        *("--populations", SIMULATED / "populations.tsv"),
    ],
}


def get_version():
    return run_command(BIN / "imputiq-score", "--version").split()[-1]


def run_command(*command, **options):
    process = subprocess.run(command, capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def make_environment(binaries, **variables):
    """This process's environment, with imputiq's programs only from the directory `binaries`."""
    directories = [path for path in os.get_exec_path() if not Path(path, "imputiq-score").exists()]
    path = os.pathsep.join(([str(binaries)] if binaries else []) + directories)
    return os.environ | {"PATH": path, "NXF_PLUGINS_DEFAULT": "false"} | variables


def read_tables(results):
    return {
        str(path.relative_to(results)): read_text(path)
        for topic in ("accuracy", "ancestry")
        for path in (results / topic).rglob("*")
        if path.name.endswith((".tsv", ".tsv.gz", ".bed", ".Q"))
    }


def find_differences(results, expected_results):
    """The tables that differ between two output directories, or that only one has."""
    actual, expected = read_tables(results), read_tables(expected_results)
    assert any(name.endswith((".variants.tsv.gz", ".msp.tsv")) for name in actual)
    assert (results / "report.html").is_file()
    return sorted(name for name in actual | expected if actual.get(name) != expected.get(name))


def read_trace(results):
    return read_table(results / "pipeline_info/trace.tsv")


def run_pipeline(
    directory, workflow, *options, profiles=(), config="", source=ROOT, binaries=BIN, env=None
):
    profiles = (["test"] if workflow == "accuracy" else []) + list(profiles)
    (directory / "site.config").write_text(config)
    command = [NEXTFLOW, "run", source, "-c", "site.config", *WORKFLOWS[workflow], *options]
    if profiles:
        command += ["-profile", ",".join(profiles)]
    run_command(
        *command, cwd=directory, env=make_environment(binaries, **(env or {})), timeout=1200
    )
    return directory / "results"
