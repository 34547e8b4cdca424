"""Files stored by the first release (format version 1) remain readable."""

import shutil

import pytest

from tests.files import read_parsed_table, read_summary, read_text, write_lines
from tests.paths import ROOT
from tests.stages import run_stage

STORED = ROOT / "tests/data/format1"
SCORE_TABLES = [
    "variants.tsv.gz",
    "excluded.tsv.gz",
    "samples.tsv",
    "strata.tsv",
    "calibration.tsv",
    "replicates.tsv",
]
ANCESTRY_TABLES = [
    "Q",
    "msp.tsv",
    "tracts.bed",
    "recombinations.tsv",
    "frequencies.tsv.gz",
    "anc.vcf.gz",
]
STRATA_PARTS = ["--merge", STORED / "strata/part1", "--merge", STORED / "strata/part2"]


def assert_tables_equal(expected_prefix, suffixes):
    for suffix in suffixes:
        assert read_text(f"out.{suffix}") == read_text(f"{expected_prefix}.{suffix}"), suffix


def assert_contains(actual, expected):
    """A later release may add keys at any depth."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_contains(actual_item, expected_item)
    else:
        assert actual == expected


def assert_summary_contains(expected_prefix):
    """Compares the results, and not the description of the run."""
    run_keys = {"format_version", "version", "inputs", "settings", "warnings", "outputs"}
    expected = read_summary(expected_prefix)
    assert_contains(read_summary(), {key: expected[key] for key in expected.keys() - run_keys})


def test_parts_merge():
    run_stage("score", "--merge", STORED / "part", "--out", "out")
    grouped_tables = {"samples.tsv", "strata.tsv"}  # The run had --groups, and the part had none.
    assert_tables_equal(STORED / "run", set(SCORE_TABLES) - grouped_tables)
    assert_tables_equal(STORED / "merged", grouped_tables)


def test_parts_with_groups_and_ancestry_strata_merge():
    run_stage("score", *STRATA_PARTS, "--out", "out")
    assert_tables_equal(STORED / "strata/merged", SCORE_TABLES)
    assert_summary_contains(STORED / "strata/merged")


def test_a_stored_part_merges_with_a_rewritten_one():
    run_stage("score", *STRATA_PARTS[2:], "--partial", "--out", "rewritten")
    run_stage("score", *STRATA_PARTS[:2], "--merge", "rewritten", "--out", "out")
    assert_tables_equal(STORED / "strata/merged", SCORE_TABLES)


def test_ancestry_parts_merge():
    directory = STORED / "ancestry"
    parts = ["--merge", directory / "part1", "--merge", directory / "part2"]
    run_stage("switch", "--fit", directory / "genome.fit.json", *parts, "--out", "out")
    assert_tables_equal(directory / "merged", ANCESTRY_TABLES)
    assert_summary_contains(directory / "merged")


def test_a_stored_ancestry_fit_calls_a_part_that_merges_with_a_stored_one():
    simulated = ROOT / "tests/data/simulated"
    array = write_lines("array.tsv", read_text(simulated / "sparse_array.tsv").splitlines()[::4])
    run_stage(
        "mask", "--genotypes", simulated / "admixed.vcf.gz", "--array", array, "--out", "masked"
    )
    fit = ["--fit", STORED / "ancestry/genome.fit.json"]
    inputs = [
        *["--genotypes", "masked.vcf.gz", "--reference", simulated / "panel.vcf.gz"],
        *["--populations", simulated / "populations.tsv", "--posteriors"],
        *["--samples", write_lines("samples.txt", ["admixed01", "admixed02", "admixed03"])],
    ]
    run_stage("switch", *inputs, *fit, "--part", 2, "--out", "part2")
    run_stage(
        "switch", *fit, "--merge", STORED / "ancestry/part1", "--merge", "part2", "--out", "out"
    )
    actual, expected = (
        read_summary()["ancestry"],
        read_summary(STORED / "ancestry/merged")["ancestry"],
    )
    for key in ("generations", "fractions", "chromosomes"):
        assert_contains(actual[key], expected[key])


def test_variants_are_binned():
    tables = ["--variants", STORED / "run.variants.tsv.gz", "--ld", STORED / "run.ld.tsv.gz"]
    run_stage("bin", *tables, "--out", "out")
    assert read_text("out.bins.tsv") == read_text(STORED / "run.bins.tsv")


def test_runs_and_ancestry_calls_are_reported():
    run_stage("report", "--run", STORED / "run", "--ancestry", STORED / "calls", "--out", "out")
    scores = [row["iqs"] for row in read_parsed_table(STORED / "run.variants.tsv.gz")]
    common = read_summary()["runs"][0]["accuracy"][2]
    assert common["iqs"] == pytest.approx(sum(scores) / len(scores), abs=1e-5)
    plotted_samples = {row["sample"] for row in read_parsed_table("out.tracts_shown.tsv")}
    assert plotted_samples == {"admixed01", "admixed02", "admixed03"}


@pytest.mark.parametrize(
    "name, old, new, message",
    [
        ("part.summary.json", '"warnings"', '"other"', "does not match imputiq's format"),
        ("part.sums.json", "[[", "[[1e132,", "does not match imputiq's format"),
        ("part.sums.json", '"sums":[[', '"sums":[[0,', "format_version is above"),
        (
            "part.sums.json",
            '"format_version":1',
            '"format_version":2',
            "format_version is above",
        ),
    ],
)
def test_a_part_that_was_altered_is_rejected(working_directory, name, old, new, message):
    shutil.copytree(STORED, working_directory, dirs_exist_ok=True)
    (working_directory / name).write_text(read_text(name).replace(old, new))
    result = run_stage("score", "--merge", "part", "--out", "out", status=2)
    assert f"{name}: " in result.stderr and message in result.stderr
