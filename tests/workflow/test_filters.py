"""The options that clean or narrow the input, in one leave-one-out run."""

import pytest

from tests.cohorts import is_on_omni
from tests.files import write_lines
from tests.workflow.pipeline import PANEL, TYPED, PipelineRun

COHORT = PANEL.select_samples(range(3))
UNTYPED_SNPS = [row for row in COHORT.rows if row.is_snp and not is_on_omni(row)]
NO_ID, FAILED, LOW_QUALITY = (row.pos for row in UNTYPED_SNPS[:3])


def write_cohort(path):
    COHORT.map(lambda row: row.replace(id=".") if row.pos == NO_ID else row).write(path)
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    for row in rows:
        if row[1:2] == [str(FAILED)]:
            row[6] = "low"
        if row[1:2] == [str(LOW_QUALITY)]:
            row[8:] = ["GT:GQ:DP", *map(":".join, zip(row[9:], ["99", "5", "99"], ["9", "9", "1"]))]
    return write_lines(path, map("\t".join, rows))


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    directory = tmp_path_factory.mktemp("filters")
    non_monotonic_map = [
        "20 . 0 1000000",
        "20 . 0.1 1050000",
        "20 . 0.05 1100000",
        "20 . 0.3 1200000",
    ]
    run = PipelineRun(
        directory,
        genotypes=write_cohort(directory / "cohort.vcf"),
        array=write_lines(directory / "omni.tsv", [f"20\t{row.pos}" for row in TYPED.rows]),
        map=write_lines(directory / "falling.map", non_monotonic_map),
        drop_falling_map=True,
        folds=3,
        snps_only=True,
        rsids_only=True,
        pass_only=True,
        min_gq=20,
        min_dp=5,
    )
    return run.get_tables("cohort")


def test_only_passing_snps_with_an_rsid_are_scored(tables):
    expected = [row.pos for row in UNTYPED_SNPS if row.pos not in (NO_ID, FAILED)]
    assert [int(row["pos"]) for row in tables.variants] == expected
    assert [int(row["pos"]) for row in tables.get_excluded("no_rsid")] == [NO_ID]
    assert len(tables.get_excluded("not_snp")) == sum(not row.is_snp for row in COHORT.rows) > 0


def test_each_sample_is_held_out_once_and_low_quality_calls_are_missing(tables):
    assert (tables.description["folds"], tables.description["panel_samples"]) == (3, 2)
    assert {(int(row["pos"]) == LOW_QUALITY, row["n"]) for row in tables.variants} == {
        (True, "1"),
        (False, "3"),
    }
