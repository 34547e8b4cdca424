import numpy as np
import pytest
from pytest import approx

from tests.cli.imputed_cohort import ImputedCohort
from tests.files import read_parsed_table, read_summary, write_lines
from tests.stages import run_stage
from tests.vcf import write_vcf

DEFAULTS = {
    "chrom": 1,
    "pos": 1,
    "id": ".",
    "ref": "A",
    "alt": "G",
    "n": 100,
    "maf": 0.2,
    "imputed_maf": 0.2,
    "iqs": 0.5,
    "r2": 0.5,
    "concordance": 1,
    "beagle_r2": 1,
    "info": 1,
    "reported": 1,
    "minor_count": "NA",
    "allele_count": "NA",
}


@pytest.fixture
def run_bin():
    """Bins the rows, and returns {(by, upper, statistic): (n, mean, sd)}."""

    def run(rows, *arguments, status=0):
        lines = [
            "\t".join(map(str, (DEFAULTS | {"pos": index + 1} | row).values()))
            for index, row in enumerate(rows)
        ]
        write_lines("variants.tsv", ["#" + "\t".join(DEFAULTS), *lines])
        result = run_stage(
            "bin", "--variants", "variants.tsv", *arguments, "--out", "out", status=status
        )
        if status:
            return result.stderr
        return {
            (r["by"], r["upper"], r["statistic"]): (r["n"], r["mean"], r["sd"])
            for r in read_parsed_table("out.bins.tsv")
        }

    return run


def get_bin_counts(result, by):
    return {
        upper: n
        for (kind, upper, name), (n, _, _) in result.items()
        if (kind, name) == (by, "concordance")
    }


def test_edges_are_closed_on_the_right_and_decided_on_counts(run_bin):
    just_above = {"maf": 0.01, "minor_count": 30_000, "allele_count": 2_999_999}
    result = run_bin(
        [{"maf": 0.01}, just_above, {"maf": 0.05}, {"maf": 0.07}, {"maf": 0.5}, {"maf": 0}]
    )
    assert get_bin_counts(result, "maf") == {0.01: 1, 0.02: 1, 0.05: 1, 0.07: 1, 0.5: 1}
    assert get_bin_counts(result, "maf_class") == {0.01: 1, 0.05: 2, 0.5: 2}
    assert read_summary()["counts"]["variants"] == {"binned": 5, "monomorphic": 1}


def test_means_skip_na_and_count_a_monomorphic_imputation_as_zero(run_bin):
    result = run_bin(
        [{"iqs": 0.2}, {"iqs": 0.6, "imputed_maf": 0}, {"iqs": "NA", "reported": "NA"}]
    )
    assert result["maf", 0.2, "iqs"] == approx((2, 0.4, 0.08**0.5), abs=1e-6)
    assert result["maf", 0.2, "info"][:2] == approx((3, 2 / 3), abs=1e-6)
    assert result["maf", 0.2, "reported"][:2] == (2, 0.5)
    assert result["maf_class", 0.01, "iqs"] == (0, None, None)


def test_without_truth_bins_follow_the_imputed_maf(run_bin):
    assert get_bin_counts(run_bin([{"maf": "NA", "imputed_maf": 0.031}]), "maf") == {0.04: 1}
    assert read_summary()["maf_source"] == "imputed"


def test_ld_joins_by_alleles_in_any_chromosome_order(run_bin):
    write_lines(
        "ld.tsv",
        [
            "#chrom\tpos\tref\talt\tmax_r2",
            "chr2\t4\tA\tG\t1",
            "chr1\t1\tA\tC\t0.9",
            "chr1\t1\tG\tA\t0.07",
            "chr1\t2\tA\tG\t0",
            "chr1\t3\tA\tG\tNA",
        ],
    )
    result = run_bin([{}, {"maf": 0.02}, {}, {"chrom": 2}], "--ld", "ld.tsv")
    assert get_bin_counts(result, "max_r2") == {0.01: 1, 0.07: 1, 1: 1}
    assert get_bin_counts(result, "max_r2_common") == {0.07: 1, 1: 1}
    assert get_bin_counts(result, "untagged") == {0: 1}
    assert "none of its variants" in run_bin([{"pos": 9}], "--ld", "ld.tsv", status=2)


def test_ld_joins_each_allele_of_a_position_whichever_comes_first(run_bin):
    header, rows = "#chrom\tpos\tref\talt\tmax_r2", ["1\t1\tA\tC\t0.9", "1\t1\tA\tG\t0.2"]
    write_lines("ld.tsv", [header, *rows, "1\t3\tA\tG\t0.5"])
    for alts in ("CGT", "GTC", "TCG"):
        variants = [*({"pos": 1, "alt": alt} for alt in alts), {"pos": 2}, {"pos": 3}]
        assert get_bin_counts(run_bin(variants, "--ld", "ld.tsv"), "max_r2") == {
            0.2: 1,
            0.5: 1,
            0.9: 1,
        }
    write_lines("ld.tsv", [header, "1\t2\tA\tG\t0.5", *rows, "1\t3\tA\tG\t0.5"])
    assert "not sorted" in run_bin([{}, {}, {}], "--ld", "ld.tsv", status=2)


def make_long_tables():
    """Variant and LD rows that span many row batches, with up to three alleles per position."""
    generator = np.random.default_rng(1)
    sites = [
        (chrom, pos, alt)
        for chrom in (1, 2, 3)
        for pos in range(1, 8000)
        for alt in "CGT"[: generator.integers(1, 4)]
    ]
    rows = [
        {"chrom": chrom, "pos": pos, "alt": alt, "iqs": generator.random()}
        for chrom, pos, alt in sites
        if not 2000 < pos < 5000
    ]
    max_r2 = {"C": 0.25, "G": 0.5, "T": 0.75}
    ld = [f"{c}\t{pos}\tA\t{alt}\t{max_r2[alt]}" for c, pos, alt in sites if c != 2 and pos < 7000]
    return rows, ["#chrom\tpos\tref\talt\tmax_r2", *ld]


def test_multi_batch_tables_join_and_sum_for_any_thread_count(run_bin):
    rows, ld = make_long_tables()
    write_lines("ld.tsv", ld)
    result = run_bin(rows, "--ld", "ld.tsv", "--threads", 1)
    for alt, upper in (("C", 0.25), ("G", 0.5), ("T", 0.75)):
        iqs = [r["iqs"] for r in rows if r["alt"] == alt and r["chrom"] != 2 and r["pos"] < 7000]
        expected = (len(iqs), np.mean(iqs), np.std(iqs, ddof=1))
        assert result["max_r2", upper, "iqs"] == approx(expected, rel=1e-5)
    assert get_bin_counts(result, "maf_class")[0.5] == len(rows)
    assert run_bin(rows, "--ld", "ld.tsv", "--threads", 7) == result


def test_rows_must_be_sorted_only_to_join_ld(run_bin):
    rows, ld = make_long_tables()
    write_lines("ld.tsv", ld)
    by_iqs = sorted(rows, key=lambda row: row["iqs"])
    assert run_bin(by_iqs)["maf", 0.2, "iqs"] == approx(run_bin(rows)["maf", 0.2, "iqs"], rel=1e-5)
    rows[9000], rows[9010] = rows[9010], rows[9000]
    assert "variants.tsv: 1:" in run_bin(rows, "--ld", "ld.tsv", status=2)


def test_invalid_tables_are_rejected(run_bin):
    assert "iqs is '0,5', not a number" in run_bin([{"iqs": "0,5"}], status=2)
    assert "the MAF is not between" in run_bin([{"maf": 20}], status=2)
    assert "no column 'max_r2'" in run_bin([{}], "--ld", "variants.tsv", status=2)


def test_the_stages_chain_under_one_prefix():
    cohort = ImputedCohort.simulate(60)
    write_vcf("array.vcf", list(cohort.format_truth_records())[::5])
    score_arguments = cohort.write()
    run_stage("mask", "--genotypes", "truth.vcf.gz", "--array", "array.vcf", "--out", "out")
    run_stage("score", *score_arguments, "--typed", "out.vcf.gz", "--out", "out")
    run_stage("ld", "--genotypes", "truth.vcf.gz", "--typed", "out.vcf.gz", "--out", "out")
    run_stage("bin", "--variants", "out.variants.tsv.gz", "--ld", "out.ld.tsv.gz", "--out", "out")
    iqs = [row["iqs"] for row in read_parsed_table("out.variants.tsv.gz") if row["maf"] > 0.05]
    rows = [row for row in read_parsed_table("out.bins.tsv") if row["statistic"] == "iqs"]
    assert (rows[2]["n"], rows[2]["mean"], rows[2]["sd"]) == approx(
        (len(iqs), np.mean(iqs), np.std(iqs, ddof=1)), abs=1e-6
    )
    assert sum(row["n"] for row in rows if row["by"] == "max_r2_common") == len(iqs)
    assert list(read_summary()["earlier_stages"]) == ["imputiq-mask", "imputiq-score", "imputiq-ld"]
