"""Failed records, calls without reads, absent reference calls and gVCF blocks, in every stage."""

import pytest
from pytest import approx

from tests.cli.imputed_cohort import ImputedCohort
from tests.files import read_parsed_table, read_summary, write_lines
from tests.stages import run_stage
from tests.vcf import Vcf, format_record, write_vcf

CALLS = "0/0 0/1 1/1 0/0"
HEADER = [
    '##INFO=<ID=END,Number=1,Type=Integer,Description="">',
    *[f'##FORMAT=<ID={key},Number=1,Type=Integer,Description="">' for key in ("MIN_DP", "LEN")],
    *[f'##FILTER=<ID={name},Description="">' for name in ("RefCall", "GENOTYPED")],
]
READERS = {
    "mask": ["mask", "--array", "sites.txt", "--genotypes"],
    "ld": ["ld", "--typed", "sites.txt", "--genotypes"],
    "prepare": ["prepare", "study", "--design", "none", "--genotypes"],
    "switch": ["switch", "--genotypes"],
}


@pytest.fixture(params=["vcf", "bcf"])
def score_records(request):
    """Scores records against a truth as text and as BCF. Returns the variants, or the message."""

    def run_score(truth, imputed, *arguments, status=0):
        path = write_vcf(f"truth.{request.param}", truth, header=HEADER)
        write_vcf("imputed.vcf", imputed)
        arguments = ["--truth", path, "--imputed", "imputed.vcf", *arguments, "--out", "out"]
        result = run_stage("score", *arguments, status=status)
        return result.stderr if status else read_parsed_table("out.variants.tsv.gz")

    return run_score


def make_block(first, last, fields, alt="<NON_REF>", format="GT:DP", **options):
    return format_record(first, fields, alt=alt, info=f"END={last}", format=format, **options)


def remove_reference_calls(records):
    return [line.replace("0|0", "./.") for line in records if "|1" in line or "1|" in line]


def test_only_failure_values_of_filter_exclude_a_record(score_records):
    values = ["PASS", ".", "RefCall", "PASS;GENOTYPED", "low", "GENOTYPED;low"]
    truth = [format_record(pos, CALLS, filter=value) for pos, value in enumerate(values, 1)]
    imputed = [format_record(pos, CALLS) for pos in range(1, 7)]
    for options in ([], ["--pass-only"], ["--absent-is-reference"]):
        assert [row["pos"] for row in score_records(truth, imputed, *options)] == [1, 2, 3, 4]
        assert read_summary()["counts"]["truth_sites"] == {"scored": 4, "failed_filter": 2}
    assert len(score_records(truth, imputed, "--no-pass-only")) == 6
    assert read_summary()["settings"]["pass_only"] is False


def test_all_records_failed(score_records):
    records = [format_record(pos, CALLS, filter="low") for pos in (1, 2)]
    assert "every record failed FILTER" in score_records(records, records, status=2)


def test_zero_depth_calls_are_missing(score_records):
    truth = [format_record(1, "0/0:0 0/0:30 0/1:1 1/1:. ./.:0 0/0:0 0/1", format="GT:DP")]
    (row,) = score_records(truth, [format_record(1, "0/1 0/0 0/1 1/1 0/0 1/1 0/1")])
    assert (row["n"], row["iqs"]) == (4, 1)
    assert read_summary()["counts"]["truth_calls"] == {"zero_depth": 2}


def test_placeholder_depth_stops(score_records):
    truth = [format_record(pos, "0/0:0 0/1:0 1/1:0 0/0:0", format="GT:DP") for pos in range(1, 30)]
    assert "all 116 have DP 0" in score_records(truth, truth, status=2)


def test_other_stages_apply_filter_and_depth():
    records = [
        format_record(10, "0/0:0 0/1:9 1/1:9 0/0:9", format="GT:DP"),
        format_record(20, CALLS, filter="low"),
        format_record(30, CALLS),
    ]
    write_vcf("cohort.vcf", records)
    write_lines("sites.txt", ["1 10", "1 20"])
    for name, sites, calls in [
        ("mask", "sites", "calls"),
        ("ld", "sites", "calls"),
        ("prepare", "cohort_sites", "cohort_calls"),
    ]:
        run_stage(*READERS[name], "cohort.vcf", "--out", name)
        counts = read_summary(name)["counts"]
        assert (counts[sites]["failed_filter"], counts[calls]["zero_depth"]) == (1, 1)
        run_stage(*READERS[name], "cohort.vcf", "--no-pass-only", "--out", "all")
        assert "failed_filter" not in read_summary("all")["counts"][sites]
    assert [row.calls[0] for row in Vcf.read("mask.vcf.gz").rows] == ["./."]


def test_ancestry_stages_skip_failed_records():
    cohort = ImputedCohort.simulate(8, sites=400, samples=24)
    pairs = zip(cohort.format_truth_records(), cohort.format_truth_records(filter="low"))
    write_vcf("cohort.vcf", [pair[index % 10 == 0] for index, pair in enumerate(pairs)])
    write_lines("labels.tsv", [f"S{index}\t{'AB'[index % 2]}" for index in range(24)])
    sources = ["--haplotypes", "cohort.vcf", "--populations", "labels.tsv", "--mix", "A=0.5,B=0.5"]
    for arguments in (
        ["admix", "simulate", *sources, "--people", 4, "--population-size", 10],
        ["switch", "--genotypes", "cohort.vcf", "--fit-only"],
    ):
        for options, expected in [([], 40), (["--no-pass-only"], None)]:
            run_stage(*arguments, *options, "--out", "out")
            assert read_summary()["counts"]["sites"].get("failed_filter") == expected


def test_panel_retains_phased_calls_without_reads():
    cohort = ImputedCohort.simulate(3, sites=60, samples=12)
    write_vcf("cohort.vcf", cohort.format_truth_records(slice(4)))
    panel = [
        format_record(pos, [f"{a}|{b}:0" for a, b in pairs[4:]], format="GT:DP", filter=value)
        for pos, pairs, value in zip(cohort.positions, cohort.haplotypes, ["low"] + ["."] * 59)
    ]
    write_vcf("panel.vcf", panel, [f"P{index}" for index in range(8)])
    arguments = ["--genotypes", "cohort.vcf", "--panel", "panel.vcf", "--design", "panel"]
    run_stage("prepare", "study", *arguments, "--out", "out")
    counts = read_summary()["counts"]["panel_sites"]
    assert (counts["shared"], counts["failed_filter"]) == (59, 1)


@pytest.mark.parametrize("sample_count", [2, 30])
def test_merged_single_sample_calls(score_records, sample_count):
    cohort = ImputedCohort.simulate(5, samples=sample_count)
    complete, imputed = list(cohort.format_truth_records()), list(cohort.format_imputed_records())
    expected = score_records(complete, imputed)
    merged = remove_reference_calls(complete)
    assert "calls are written as missing" in score_records(merged, imputed, status=2)
    assert score_records(merged, imputed, "--absent-is-reference") == expected
    region = ["--region", "1:1000-1500", "--partial"]
    assert score_records(merged, imputed, "--absent-is-reference", *region) == expected[:6]


@pytest.mark.parametrize("sample_count", [1, 3, 30])
def test_random_missing_calls_are_never_reference(score_records, sample_count):
    cohort = ImputedCohort.simulate(6, sites=400, samples=sample_count, missing=0.6)
    rows = score_records(
        cohort.format_truth_records(), cohort.format_imputed_records(), "--absent-is-reference"
    )
    assert sum(row["n"] for row in rows) == (~cohort.missing).sum()


def test_single_sample_without_reference_sites(score_records):
    truth = [format_record(pos, "0/1") for pos in range(100, 30_000, 200)]
    imputed = [format_record(pos, "0/1") for pos in range(100, 30_100, 100)]
    assert "homozygous-reference sites are absent" in score_records(truth, imputed, status=2)
    rows = score_records(truth, imputed, "--absent-is-reference")
    assert sum(row["concordance"] for row in rows) / len(rows) == approx(0.5)


def test_one_sample_of_a_cohort_needs_no_reference_calls(score_records):
    records = [format_record(pos, "0/1 0/0") for pos in range(100, 30_000, 200)]
    assert len(score_records(records, records, "--samples", write_lines("one.txt", ["S0"]))) == 150


@pytest.mark.parametrize("alt", ["<NON_REF>", "<*>", "."])
@pytest.mark.parametrize("options", [[], ["--absent-is-reference"]])
def test_reference_blocks_are_truth(score_records, alt, options):
    start = 100_000_000  # Beyond the integers that a float holds.
    truth = [
        make_block(start, start + 101, "0/0:30 0/0:30", alt),
        format_record(start + 102, "0/1 0/0", alt="G,<NON_REF>"),
        make_block(start + 103, start + 199, "./.:0 0/0:0", alt),
        make_block(start + 200, start + 299, "0/0:9:0 0/0:9:4", alt, "GT:DP:MIN_DP"),
        make_block(start + 300, start + 399, "0/0:30 0/0:30", alt, filter="low"),
    ]
    offsets = [(50, "G"), (101, "G"), (102, "C"), (102, "G"), (103, "G"), (250, "G"), (350, "G")]
    imputed = [format_record(start + offset, "0/1 0/0", alt=base) for offset, base in offsets]
    rows = score_records(truth, imputed, *options)
    assert [(row["pos"] - start, row["n"], row["concordance"]) for row in rows] == [
        (50, 2, 0.5),
        (101, 2, 0.5),
        (102, 2, 0.5),
        (102, 2, 1),
        (250, 1, 1),
    ]
    assert score_records(truth, imputed, *options, "--region", f"1:{start + 60}-") == rows[1:]


def test_blocks_fill_missing_calls_and_end_with_their_chromosome(score_records):
    truth = [
        make_block(1, 900, "0/0:30 ./.:."),
        format_record(5, "./. 0/1"),
        format_record(5, "0/0 0/1", chrom="2"),
    ]
    imputed = [format_record(pos, "0/0 0/1", chrom=chrom) for chrom in "12" for pos in (5, 7)]
    assert [(row["chrom"], row["n"]) for row in score_records(truth, imputed)] == [
        (1, 2),
        (1, 1),
        (2, 2),
    ]


def test_block_lengths_per_sample_stop(score_records):
    truth = [make_block(1, 90, "0/0:90 0/0:10", "<*>", "GT:LEN")]
    assert "1:1: gVCF blocks with a length" in score_records(
        truth, [format_record(5, "0/0 0/1")], status=2
    )


def test_inferred_reference_needs_the_reference_allele(score_records):
    imputed = [format_record(pos, "1/1 0/1 0/0 1/1", "G", "A") for pos in (1, 2)]
    message = score_records([format_record(1, CALLS)], imputed, "--absent-is-reference", status=2)
    assert "REF and ALT are swapped at 1 of 1 sites" in message


def test_excluded_sites_are_not_read_as_reference(score_records):
    write_lines("sites.tsv", ["#chrom\tpos\tid\tref\talt\tclass", "1\t2\t.\tA\tG\tfailed_filter"])
    imputed = [format_record(pos, CALLS) for pos in (1, 2, 3)]
    rows = score_records(
        imputed[:1], imputed, "--absent-is-reference", "--excluded-sites", "sites.tsv"
    )
    assert [row["pos"] for row in rows] == [1, 3]


@pytest.mark.parametrize("name", READERS)
def test_other_stages_stop_without_reference_calls(name):
    cohort = ImputedCohort.simulate(7, samples=30)
    write_lines("sites.txt", [f"1 {pos}" for pos in cohort.positions[::2]])
    write_vcf("merged.vcf", remove_reference_calls(cohort.format_truth_records()))
    write_vcf("blocks.vcf", [make_block(1, 999, ["0/0:9"] * 30), *cohort.format_truth_records()])
    for path, message in [
        ("merged.vcf", "written as missing"),
        ("blocks.vcf", "1:1: the file is a gVCF"),
    ]:
        assert message in run_stage(*READERS[name], path, "--out", "out", status=2).stderr


def test_mask_retains_single_base_reference_records():
    write_vcf(
        "cohort.vcf",
        [format_record(10, "0/0 0/1", alt="<*>"), format_record(20, "0/1 0/0", alt="G,<*>")],
    )
    write_lines("sites.txt", ["1 10", "1 20"])
    run_stage(*READERS["mask"], "cohort.vcf", "--out", "out")
    assert [(row.alt, row.calls) for row in Vcf.read("out.vcf.gz").rows] == [
        (".", ("0/0", "./.")),
        ("G", ("0/1", "0/0")),
    ]
