"""A run never mixes its results with another cohort's, or replaces a file that it did not write."""

import fcntl

import pytest

from tests.files import write_lines
from tests.workflow.pipeline import COHORT, PipelineRun

WITH_LOGS = ["-with-trace", "-with-timeline", "-with-report"]


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """It publishes its tables, and stops at the report."""
    directory = tmp_path_factory.mktemp("output_directory")
    write_lines(directory / "results/report.html", ["the user's"])
    return PipelineRun(
        directory, imputed=COHORT.write(directory / "afr/cohort.vcf"), expect_failure=True
    )


def test_a_file_that_no_run_published_is_not_replaced(first_run):
    assert "report.html: no earlier run published this file" in first_run.log
    assert (first_run.results / "report.html").read_text() == "the user's\n"


def test_another_cohort_with_the_same_file_name_is_rejected(first_run):
    other_cohort = COHORT.select_samples([0, 1]).write(first_run.directory / "eur/cohort.vcf")
    run = PipelineRun(first_run.directory, imputed=other_cohort, expect_failure=True)
    assert f"experiment 'cohort' from another cohort, {run.directory}/afr/cohort.vcf" in run.log
    assert {row["n"] for row in run.get_tables("cohort", "imputed", "no_array").variants} == {"16"}


def test_a_concurrent_run_is_rejected_and_overwrites_no_log(first_run):
    logs = [
        write_lines(first_run.results / "pipeline_info" / name, ["of the first run"])
        for name in ["trace.tsv", "timeline.html", "resources.html"]
    ]
    with open(first_run.results / "pipeline_info/.lock", "w") as lock_file:
        fcntl.lockf(lock_file, fcntl.LOCK_EX)
        run = PipelineRun(
            first_run.directory, *WITH_LOGS, imputed="afr/cohort.vcf", expect_failure=True
        )
    assert "is in use by another run" in run.log
    assert [path.read_text() for path in logs] == ["of the first run\n"] * 3
    assert list(first_run.results.glob("pipeline_info/.*trace*")) == []
