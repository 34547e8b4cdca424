"""An input that is read once may be a pipe, and any other is rejected before the work starts."""

import os
import shutil
import subprocess

import pytest

from tests.files import read_text
from tests.paths import BIN, ROOT

ANCESTRY = "--populations populations.tsv"


@pytest.fixture(autouse=True)
def copy_inputs(working_directory):
    shutil.copytree(ROOT / "tests/data/simulated", working_directory, dirs_exist_ok=True)


def run_shell(command):
    arguments = ["bash", "-c", f'"$0"/imputiq-{command}', BIN]
    return subprocess.run(arguments, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("command", "suffix"),
    [
        ("mask --genotypes {}admixed.vcf.gz{} --array {}sparse_array.tsv{}", "vcf.gz"),
        ("score --imputed {}admixed.vcf.gz{} --truth {}admixed.vcf.gz{}", "variants.tsv.gz"),
        ("ld --genotypes {}admixed.vcf.gz{} --typed {}sparse_array.tsv{}", "ld.tsv.gz"),
    ],
)
def test_process_substitution_gives_the_same_result_as_files(command, suffix):
    for prefix, parts in [("file", ["", ""]), ("pipe", ["<(cat ", ")"])]:
        result = run_shell(f"{command.format(*parts * 2)} --out {prefix}")
        assert result.returncode == 0, result.stderr
    assert read_text(f"pipe.{suffix}") == read_text(f"file.{suffix}")


@pytest.mark.parametrize(
    "command",
    [
        "prepare study --genotypes pipe --design folds",
        "prepare study --genotypes admixed.vcf.gz --panel pipe --design panel",
        "prepare left-align --genotypes admixed.vcf.gz --fasta pipe",
        "mask --genotypes pipe --array sparse_array.tsv --min-call-rate 0.9",
        f"switch --genotypes pipe --reference panel.vcf.gz {ANCESTRY}",
        f"switch --genotypes admixed.vcf.gz --reference pipe {ANCESTRY}",
        f"admix simulate --haplotypes pipe {ANCESTRY} --mix North=0.7,South=0.3",
    ],
)
def test_a_pipe_is_rejected_without_waiting_for_its_writer(command):
    os.mkfifo("pipe")
    result = run_shell(f"{command} --out out")
    assert result.returncode == 2 and "pipe: this input is read more than once" in result.stderr


def test_a_second_open_of_a_pipe_is_an_error_and_not_a_hang():
    os.mkfifo("pipe")
    with subprocess.Popen(["cp", "sparse_array.tsv", "pipe"]):
        result = run_shell("mask --genotypes pipe --array pipe --out out")
    assert result.returncode == 2 and "it cannot be a pipe" in result.stderr
