"""Imputed files whose fields vary by record or sample, or are not the common imputers' fields."""

import numpy as np
import pytest
from pytest import approx

from tests.cli.imputed_cohort import ImputedCohort
from tests.files import read_parsed_table, read_summary, write_lines
from tests.stages import run_stage
from tests.vcf import format_record, make_sample_names, write_vcf

COHORT = ImputedCohort.simulate(31, sites=120, samples=12)
LOCAL_HEADER = [
    '##FORMAT=<ID=LAA,Number=.,Type=Integer,Description="">',
    '##FORMAT=<ID=LGP,Number=.,Type=Float,Description="">',
    '##FORMAT=<ID=LDS,Number=.,Type=Float,Description="">',
]
each_encoding = pytest.mark.parametrize("suffix", ["vcf", "bcf"])


@pytest.fixture
def run_score():
    """Scores `imputed`, against `truth_records` if given, and returns the variants table."""

    def run(imputed, truth_records=None, *arguments):
        truth = ["--truth", write_vcf("truth.vcf", truth_records)] if truth_records else []
        run_stage("score", "--imputed", imputed, *truth, *arguments, "--out", "out")
        return read_parsed_table("out.variants.tsv.gz")

    return run


def get_column(rows, key):
    return [row[key] for row in rows]


def make_mixed_records(format, fields):
    """As PLINK 2 exports them: GT alone where it is certain, in a record or in a sample."""
    return [
        format_record(10, "0/0 0/1 1/1 0/0"),
        format_record(20, ["0/0", *fields], format=format),
    ]


MIXED_TRUTH = [format_record(pos, "0/0 0/1 1/1 0/0") for pos in (10, 20)]


@each_encoding
def test_calls_in_a_file_of_dosages_are_dosages(run_score, suffix):
    records = make_mixed_records("GT:DS", ["./.:0.5", "./.:1.5", "0/1"])
    rows = run_score(write_vcf(f"x.{suffix}", records), MIXED_TRUTH)
    expected_r2 = np.corrcoef([0, 1, 2, 0], [0, 0.5, 1.5, 1])[0, 1] ** 2
    assert get_column(rows, "r2") == approx([1, expected_r2], abs=1e-6)
    assert get_column(rows, "iqs") == get_column(rows, "info") == [None, None]
    assert (read_summary()["dosage_only_variants"], read_summary()["hard_call_variants"]) == (2, 0)


@each_encoding
def test_calls_in_a_file_of_probabilities_are_certain(run_score, suffix):
    records = make_mixed_records("GT:GP", ["./.:0.5,0.5,0", "./.:0,0.5,0.5", "0/1"])
    rows = run_score(write_vcf(f"x.{suffix}", records), MIXED_TRUTH)
    assert get_column(rows, "concordance") == [1, 0.5]
    assert (rows[0]["info"], read_summary()["hard_call_variants"]) == (1, 0)


@each_encoding
def test_a_single_dot_is_haploid_only_beside_haploid_calls(run_score, suffix):
    records = [
        format_record(10, ".:0.4 1:0.9 0 ./.:1.4", format="GT:DS"),
        format_record(20, ".:0.4 .:0.9 .:0 .:1.4", format="GT:DS"),
    ]
    rows = run_score(write_vcf(f"x.{suffix}", records))
    assert get_column(rows, "imputed_maf") == approx([1 - 2.7 / 5, 2.7 / 8], abs=1e-6)


@pytest.mark.parametrize("layout", ["GT", "GP", "Oxford"])
def test_hard_calls_have_no_uncertainty_scores(run_score, layout):
    triples = np.eye(3, dtype=int).astype(str)[COHORT.genotypes]
    sites = list(zip(COHORT.positions, triples))
    if layout == "Oxford":
        path = write_lines("x.gen", [f"1 . . {pos} A G {' '.join(p.ravel())}" for pos, p in sites])
    elif layout == "GP":
        path = write_vcf(
            "x.vcf", [format_record(pos, [*map(",".join, p)], format="GP") for pos, p in sites]
        )
    else:
        path = write_vcf("x.vcf", COHORT.format_truth_records())
    rows = run_score(path)
    assert set(get_column(rows, "info") + get_column(rows, "beagle_r2")) == {None}
    assert read_summary()["hard_call_variants"] == 120
    assert "hard calls" in read_summary()["warnings"][0]


@each_encoding
@pytest.mark.parametrize("separator, value_type", [("|", "String"), (",", "Float")])
def test_leave_one_out_dosages_are_scored_in_place_of_gt(run_score, suffix, separator, value_type):
    header = [
        f'##FORMAT=<ID=LDS,Number=.,Type={value_type},Description="">',
        '##INFO=<ID=TYPED,Number=0,Type=Flag,Description="">',
    ]
    records = [
        format_record(
            pos,
            [f"{a}|{b}:{x:g}{separator}{y:g}" for (a, b), (x, y) in zip(calls, estimates)],
            format="GT:LDS",
            info="TYPED",
        )
        for pos, calls, estimates in zip(COHORT.positions, COHORT.haplotypes, COHORT.estimates)
    ]
    truth = list(COHORT.format_truth_records())
    expected = get_column(
        run_score(write_vcf("gp.vcf", COHORT.format_imputed_records()), truth), "iqs"
    )
    rows = run_score(write_vcf(f"x.{suffix}", records, header=header), truth)
    assert get_column(rows, "iqs") == approx(expected, abs=6e-6)


@each_encoding
@pytest.mark.parametrize(
    "key, local_fields, global_fields",
    [
        (
            "GP",
            "0/0:.:1 0/2:2:0.2,0.7,0.1 1/2:2,1:0,0.1,0,0.2,0.6,0.1 1:1:0.3,0.7 0:.:1",
            "0/0:1,0,0,0,0,0 0/2:0.2,0,0,0.7,0,0.1 1/2:0,0.2,0.1,0.1,0.6,0 1:0.3,0.7,0 0:1,0,0",
        ),
        (
            "DS",
            "0/0:.:. 0/2:2:0.9 1/2:2,1:0.7,1.1 1:1:0.7 0:.:.",
            "0/0:0,0 0/2:0,0.9 1/2:1.1,0.7 1:0.7,0 0:0,0",
        ),
    ],
)
def test_local_alleles_equal_global_ones(run_score, suffix, key, local_fields, global_fields):
    truth = [format_record(10, "0/0 0/2 1/2 1 0", alt="G,T")]
    global_record = format_record(10, global_fields, alt="G,T", format=f"GT:{key}")
    expected = run_score(write_vcf("global.vcf", [global_record]), truth)
    local_record = format_record(10, local_fields, alt="G,T", format=f"GT:LAA:L{key}")
    assert (
        run_score(write_vcf(f"x.{suffix}", [local_record], header=LOCAL_HEADER), truth) == expected
    )
    assert all(0 < row["r2"] < 1 for row in expected)


@each_encoding
@pytest.mark.parametrize(
    "format, valid, undefined",
    [
        ("GP", "0.2,0.8,0", "nan,nan,nan"),
        ("GP", "0.2,0.8,0", "-nan,0,0"),
        ("GP", "0.2,0.8,0", "inf,0,0"),
        ("HDS", "0,0.8", "NaN,NaN"),
        ("AP1:AP2", "0:0.8", "0:NaN"),
        ("DS", "0.8", "Inf"),
    ],
)
def test_a_non_finite_value_is_a_missing_sample(run_score, suffix, format, valid, undefined):
    fields = [f"0/1:{valid}", f"0/0:{undefined}", f"0/1:{valid}"]
    (row,) = run_score(write_vcf(f"x.{suffix}", [format_record(10, fields, format=f"GT:{format}")]))
    assert (row["n"], row["imputed_maf"]) == (2, 0.4)


def test_an_infinite_phred_value_is_a_probability_of_zero(run_score):
    (row,) = run_score(write_vcf("x.vcf", [format_record(10, "0,inf,inf inf,0,inf", format="GP")]))
    assert (row["n"], row["imputed_maf"]) == (2, 0.25)


def test_undefined_oxford_probabilities_are_missing_samples(run_score):
    (row,) = run_score(write_lines("x.gen", ["1 . . 10 A G 0.2 0.8 0 NA NA NA -nan -nan -nan"]))
    assert (row["n"], row["imputed_maf"]) == (1, 0.4)


def test_haplotypes_are_not_read_as_oxford_probabilities():
    haplotypes = write_lines("x.haps", ["1 rs1 10 A G 0 1 1 0 0 1"])
    result = run_stage("score", "--imputed", haplotypes, "--out", "out", status=2)
    assert "x.haps: 1:10: the probabilities 0 1 1 of a sample sum to more than 1" in result.stderr


@each_encoding
@pytest.mark.parametrize("tag", ["INFO_SCORE", "IMPINFO", "RSQ", "Rsq"])
def test_other_tags_of_the_reported_score(run_score, suffix, tag):
    header = [f'##INFO=<ID={tag},Number=.,Type=Float,Description="">']
    records = [format_record(10, "0/1 0/0", info=f"{tag}=0.83")]
    assert run_score(write_vcf(f"x.{suffix}", records, header=header))[0]["reported"] == 0.83
    assert read_summary()["reported_field"] == tag


def write_msp(chrom, start, end, code="0"):
    haplotypes = [
        f"{name}.{haplotype_index}" for name in make_sample_names(12) for haplotype_index in (0, 1)
    ]
    return write_lines(
        "calls.msp.tsv",
        [
            "#Subpopulation order/codes: A=0\tB=1",
            "\t".join(["#chm\tspos\tepos\tsgpos\tegpos\tn snps", *haplotypes]),
            "\t".join([chrom, start, end, "0", "1", "6", *[code] * 24]),
        ],
    )


@pytest.mark.parametrize(
    "row, covered_count",
    [
        (("1", "1000", "12900"), 120),
        (("1.0", "1000.0", "12900.0", "0.0"), 120),
        (("1", "2e+03", "2999"), 10),
    ],
)
def test_ancestry_coverage_is_counted(row, covered_count):
    run_stage("score", *COHORT.write(), "--ancestry", write_msp(*row), "--out", "out")
    expected = {"covered": covered_count, "not_covered": 120 - covered_count}
    assert read_summary()["counts"]["ancestry_sites"] == expected
    rows = read_parsed_table("out.variants.tsv.gz")
    covered = [r for r in rows if float(row[1]) <= r["pos"] <= float(row[2]) and r["maf"] > 0]
    strata = [r for r in read_parsed_table("out.strata.tsv") if r["by"] == "ancestry"]
    assert sum(get_column(strata, "genotypes")) == 12 * len(covered)


@pytest.mark.parametrize("row", [("2", "1000", "12900"), ("1", "20000", "30000")])
def test_ancestry_calls_must_cover_a_scored_variant(row):
    result = run_stage(
        "score", *COHORT.write(), "--ancestry", write_msp(*row), "--out", "o", status=2
    )
    assert "calls.msp.tsv: the --ancestry calls cover none of the 120 scored" in result.stderr


def test_ancestry_coverage_is_checked_over_all_parts():
    inputs = [*COHORT.write(), "--ancestry", write_msp("1", "1000", "1900"), "--partial"]
    run_stage("score", *inputs, "--region", "1:1-5000", "--out", "a")
    run_stage("score", *inputs, "--region", "1:5001-", "--out", "b")
    run_stage("score", "--merge", "a", "--merge", "b", "--out", "out")
    assert read_summary()["counts"]["ancestry_sites"] == {"covered": 10, "not_covered": 110}
    assert "cover none" in run_stage("score", "--merge", "b", "--out", "o", status=2).stderr
