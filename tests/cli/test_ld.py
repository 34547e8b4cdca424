import os

import numpy as np
import pytest
from pytest import approx

from tests.cli.imputed_cohort import ImputedCohort
from tests.files import read_parsed_table, read_summary, read_tables, write_lines
from tests.stages import run_stage, run_tool
from tests.vcf import format_record, write_vcf


@pytest.fixture
def run_ld():
    def run(*arguments, out="out", **options):
        run_stage(
            "ld",
            "--genotypes",
            "in.vcf.gz",
            "--typed",
            "typed",
            *arguments,
            "--out",
            out,
            **options,
        )
        return [
            (row["pos"], row["max_r2"], row["tag_pos"])
            for row in read_parsed_table(f"{out}.ld.tsv.gz")
        ]

    return run


@pytest.mark.parametrize("missing", [0, 0.08])
def test_max_r2_matches_plink(run_ld, missing):
    cohort = ImputedCohort.simulate(50, sites=900, samples=330, missing=missing)
    write_vcf("in.vcf.gz", cohort.format_truth_records())
    write_lines("typed", [f"rs{pos}" for pos in cohort.positions[::3]])
    run_tool(
        "plink1.9",
        "--vcf",
        "in.vcf.gz",
        "--r2",
        "--ld-snp-list",
        "typed",
        "--ld-window",
        "99999",
        "--ld-window-kb",
        "30",
        "--ld-window-r2",
        "0",
        "--memory",
        "200",
        "--out",
        "plink",
    )
    plink_r2 = {}
    for tag, pos, r2 in np.loadtxt("plink.ld", skiprows=1, usecols=(1, 4, 6)):
        if not np.isnan(r2):
            plink_r2.setdefault(pos, {})[tag] = r2
    rows = run_ld("--window-bp", 30_000)
    assert len(rows) == 600
    for pos, max_r2, tag in rows:
        assert max_r2 == approx(max(plink_r2.get(pos, {}).values(), default=None), abs=1e-5)
        assert tag is None or plink_r2[pos][tag] == approx(max_r2, abs=1e-5)


def test_results_are_independent_of_threads_instruction_set_and_regions(run_ld):
    # Enough variants that the window is written out several times.
    pool = list(
        ImputedCohort.simulate(51, sites=499, samples=40, missing=0.001).format_truth_records()
    )
    write_vcf(
        "in.vcf.gz",
        [format_record(10 * n + 10, pool[n % 499].split("\t")[9:]) for n in range(30_000)],
    )
    write_lines("typed", [f"1 {pos}" for pos in range(10, 300_000, 70)])
    window = ["--window-bp", 3000]
    all_rows = run_ld(*window, "--threads", 1, out="one")
    run_ld(*window, "--threads", 5, env={**os.environ, "IMPUTIQ_SIMD": "baseline"})
    assert read_tables("out") == read_tables("one")
    for first in range(1, 300_000, 41_000):
        lines = run_tool("tabix", "out.ld.tsv.gz", f"1:{first}-{first + 29_999}").splitlines()
        expected = [pos for pos, _, _ in all_rows if first <= pos < first + 30_000]
        assert [int(line.split()[1]) for line in lines] == expected
    assert (
        run_ld(*window, "--region", "1:1-150000") + run_ld(*window, "--region", "1:150001-")
        == all_rows
    )


def test_the_window_is_inclusive_and_ties_go_to_the_nearest(run_ld):
    calls = "0/0 0/1 1/1 0/0"
    write_vcf(
        "in.vcf.gz",
        [
            *(format_record(pos, calls) for pos in (100, 150, 190, 200, 300, 301)),
            format_record(310, "0/1 0/1 0/1 0/1"),
            format_record(200, calls, chrom="2"),
        ],
    )
    write_lines("typed", ["1 100", "1 200"])
    assert run_ld("--window-bp", 100) == [
        (150, 1, 100),
        (190, 1, 200),
        (300, 1, 200),
        (301, None, None),
        (310, None, None),
        (200, None, None),
    ]
    assert read_summary()["counts"]["sites"] == {
        "tagged": 3,
        "typed": 2,
        "untagged": 2,
        "monomorphic": 1,
    }


def test_a_holdout_site_gets_the_tags_of_the_round_that_masked_it(run_ld):
    calls, other_calls = "0/0 0/1 1/1 0/0", "0/0 0/0 1/1 1/1"
    write_vcf(
        "in.vcf.gz",
        [format_record(1, calls), format_record(2, calls), format_record(3, other_calls)],
    )
    write_lines("typed", ["1 3"])
    write_lines("second", ["1 1", "1 2"])
    r2 = approx(1 / 11, abs=1e-6)
    assert run_ld("--typed", "second") == [(1, r2, 3), (2, r2, 3), (3, r2, 2)]


def test_a_typed_file_of_other_sites_is_rejected():
    write_vcf("in.vcf", [format_record(1, "0/0 0/1")])
    write_lines("typed", ["1 7"])
    result = run_stage("ld", "--genotypes", "in.vcf", "--typed", "typed", "--out", "out", status=2)
    assert "typed: none of its sites is in in.vcf" in result.stderr


def test_arrays_share_a_pass_and_regions_merge_to_the_whole_table():
    cohort = ImputedCohort.simulate(51, sites=300, samples=40)
    write_vcf("in.vcf.gz", cohort.format_truth_records())
    steps = {"dense": 3, "sparse": 20}
    for name, step in steps.items():
        write_lines(name, [f"1\t{pos}" for pos in cohort.positions[::step]])
    middle = cohort.positions[150]
    arrays = [argument for name in steps for argument in ("--array", f"{name}={name}")]
    for part, region in {"a": f"1:1-{middle}", "b": f"1:{middle + 1}-"}.items():
        run_stage("ld", "--genotypes", "in.vcf.gz", *arrays, "--region", region, "--out", part)
    for name, step in steps.items():
        run_stage("ld", "--genotypes", "in.vcf.gz", "--typed", name, "--out", "whole")
        run_stage("ld", "--merge", f"a.{name}", "--merge", f"b.{name}", "--out", "merged")
        expected = read_parsed_table("whole.ld.tsv.gz")
        assert len(expected) == 300 - 300 // step
        assert read_parsed_table("merged.ld.tsv.gz") == expected
