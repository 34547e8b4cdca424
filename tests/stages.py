"""Runs the imputiq stages and external tools."""

import subprocess
from pathlib import Path

from tests.files import read_json, read_table
from tests.paths import BIN
from tests.vcf import Vcf


def run_stage(name, *arguments, status=0, wrapper=(), timeout=600, **popen_options):
    """Runs `WRAPPER imputiq-NAME ARGUMENTS` and checks its exit status, unless that is None."""
    command = [*wrapper, BIN / f"imputiq-{name}", *map(str, arguments)]
    result = subprocess.run(
        command, capture_output=True, text=True, errors="replace", timeout=timeout, **popen_options
    )
    assert status is None or result.returncode == status, result.stderr
    return result


def run_tool(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def format_options(options, dash="-"):
    """True is a flag, and a list repeats its option."""
    arguments = []
    for name, value in options.items():
        for item in value if isinstance(value, list) else [value]:
            arguments += ["--" + name.replace("_", dash), *([] if item is True else [str(item)])]
    return arguments


class StageRun:
    """Runs a stage and reads its outputs. A Vcf option becomes a file, and None is omitted."""

    def __init__(
        self, command, prefix, *trailing_arguments, status=0, env=None, preexec_fn=None, **options
    ):
        def write_input(name, value):
            if isinstance(value, list):
                return [write_input(f"{name}{index}", item) for index, item in enumerate(value)]
            path = prefix.parent / "inputs" / f"{prefix.name}.{name}.vcf"
            return value.write(path) if isinstance(value, Vcf) else value

        self.prefix = prefix
        options = {
            name: write_input(name, value) for name, value in options.items() if value is not None
        }
        arguments = [
            *command.split(),
            *format_options(options),
            "--out",
            prefix,
            *trailing_arguments,
        ]
        result = run_stage(
            *arguments, status=status, cwd=prefix.parent, env=env, preexec_fn=preexec_fn
        )
        self.stderr = result.stderr

    def get_path(self, suffix):
        return Path(f"{self.prefix}.{suffix}")

    def read_table(self, suffix):
        return read_table(self.get_path(suffix))

    @property
    def summary(self):
        return read_json(self.get_path("summary.json"))


class PrepareRun(StageRun):
    def __init__(self, command, prefix, *trailing_arguments, **options):
        super().__init__(f"prepare {command}", prefix, *trailing_arguments, **options)

    def read_vcf(self, suffix):
        return Vcf.read(self.get_path(f"{suffix}.vcf.gz"))

    def read_planned_vcf(self, name):
        return Vcf.read(self.prefix.with_name(name))

    @property
    def plan(self):
        return read_json(self.get_path("plan.json"))

    def get_counts(self, group):
        return {name: count for name, count in self.summary["counts"][group].items() if count}
