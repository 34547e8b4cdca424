"""A stage replaces only its own outputs, and concurrent runs on one prefix never mix."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.files import read_summary, read_text, write_lines
from tests.paths import BIN
from tests.stages import run_stage
from tests.vcf import format_record, write_vcf

MASK = ["mask", "--genotypes", "in.vcf", "--array", "array", "--out", "out"]
WITHOUT_FLOCK = ["strace", "-o", "/dev/null", "-e", "inject=flock:error=ENOSYS"]


@pytest.fixture(autouse=True)
def write_inputs(working_directory):
    write_vcf("in.vcf", [format_record(7, "0/1 0/0")])
    write_lines("array", ["1 7"])


def list_hidden_files():
    return sorted(map(str, Path().glob(".*")))


@contextlib.contextmanager
def start_blocked_mask(wrapper=()):
    """Yields a run that holds the prefix, and the pipe from which it awaits its genotypes."""
    os.mkfifo("pipe.vcf")
    command = [*wrapper, BIN / "imputiq-mask", "--genotypes", "pipe.vcf", *MASK[3:]]
    with subprocess.Popen(command) as process, open("pipe.vcf", "w") as pipe:
        yield process, pipe


@pytest.mark.parametrize("name", ["out.vcf.gz", "out.vcf.gz.tbi", "out.summary.json"])
def test_a_file_of_the_user_is_never_replaced(name):
    Path(name).write_text('{"stage": "mine"}')
    for _ in range(2):  # The summary of the first failure must not record the file as an output.
        assert f"{name}: the result would replace this file" in run_stage(*MASK, status=2).stderr
        assert Path(name).read_text() == '{"stage": "mine"}'
    assert list_hidden_files() == []


def test_a_failure_file_of_the_user_is_not_removed():
    Path("out.failed.json").write_text("[]")
    run_stage(*MASK)
    assert Path("out.failed.json").read_text() == "[]"


def test_a_stage_does_not_replace_the_output_of_another():
    run_stage(*MASK)
    write_lines("genome.fa", [">1", "A" * 10])
    align = ["left-align", "--genotypes", "in.vcf", "--fasta", "genome.fa", "--out", "out"]
    assert "out.vcf.gz: the result would replace" in run_stage("prepare", *align, status=2).stderr


@pytest.mark.no_sanitizer
@pytest.mark.parametrize("wrapper", [[], WITHOUT_FLOCK])
def test_a_second_run_of_a_stage_is_rejected_while_the_first_works(wrapper):
    with start_blocked_mask(wrapper) as (first, pipe):
        second = run_stage(*MASK, wrapper=wrapper, status=None, timeout=60)
        pipe.write(read_text("in.vcf"))
    assert second.returncode == 2 and "another run holds the lock" in second.stderr
    assert first.returncode == 0 and read_summary()["inputs"]["genotypes"] == "pipe.vcf"
    assert list_hidden_files() == []


def test_concurrent_stages_keep_both_summaries():
    with start_blocked_mask() as (_, pipe):
        run_stage("prepare", "describe", "--labels", "{}", "--out", "out")
        pipe.write(read_text("in.vcf"))
    assert read_summary()["stage"] == "imputiq-mask"
    assert read_summary()["earlier_stages"]["imputiq-prepare describe"]["outputs"] == [".run.json"]


@pytest.mark.no_sanitizer
def test_the_lock_of_a_killed_run_is_taken_over_or_reported():
    with start_blocked_mask() as (process, _):
        process.kill()
    rejected = run_stage(*MASK, wrapper=WITHOUT_FLOCK, status=2, timeout=60)
    assert ".out.imputiq-mask.lock" in rejected.stderr
    assert "remove the lock file" in rejected.stderr
    run_stage(*MASK)
    assert list_hidden_files() == []


@pytest.mark.no_sanitizer
@pytest.mark.parametrize("rename_number", [1, 2, 3, 4])
def test_a_kill_while_publishing_preserves_other_summaries_and_allows_a_rerun(rename_number):
    describe = ["prepare", "describe", "--labels", "{}", "--out", "out"]
    run_stage(*describe)
    kill = ["strace", "-e", f"inject=/^rename:signal=KILL:when={rename_number}"]
    run_stage(*MASK, wrapper=kill, status=-signal.SIGKILL, timeout=60)
    run_stage(*describe)
    run_stage(*MASK)
    assert read_summary()["earlier_stages"]["imputiq-prepare describe"]["status"] == "ok"
    assert list_hidden_files() == []


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("score --imputed absent", "out.samples.tsv"),
        ("switch --genotypes absent", "out.Q"),
        ("bin --variants absent", "out.bins.tsv"),
        ("report --run absent", "out.html"),
    ],
)
def test_a_result_that_is_written_last_is_validated_first(command, name):
    Path(name).write_text("mine")
    result = run_stage(*command.split(), "--out", "out", status=2)
    assert f"{name}: the result would replace this file" in result.stderr
