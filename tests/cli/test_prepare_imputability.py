"""imputiq-prepare imputability, read back by bcftools annotate."""

from pathlib import Path

import pytest

from tests.files import read_table
from tests.stages import PrepareRun, run_stage, run_tool
from tests.vcf import format_record, write_vcf

TRUE_CALLS = "0/0 0/1 1/1 0/0"
INEXACT_CALLS = "0/0 0/1 0/1 0/0"
# Chromosome 10 comes before 2, and position 30 has two variants.
SITES = [("10", 10, "G"), ("10", 20, "G"), ("2", 30, "C"), ("2", 30, "G"), ("2", 40, "G")]
MONOMORPHIC_SITE = ("2", 50, "G")


def write_sites(path, sites, calls):
    records = [
        format_record(
            site[1], "0/0 " * 4 if site == MONOMORPHIC_SITE else calls, alt=site[2], chrom=site[0]
        )
        for site in sites
    ]
    return write_vcf(path, records, header=["##contig=<ID=10>", "##contig=<ID=2>"])


def score_array(prefix, typed, imputed):
    truth = write_sites("truth.vcf.gz", [*SITES, MONOMORPHIC_SITE], TRUE_CALLS)
    typed = write_sites(f"{prefix}.typed.vcf", typed, TRUE_CALLS)
    imputed = write_sites(f"{prefix}.imputed.vcf", imputed, INEXACT_CALLS)
    run_stage("score", "--truth", truth, "--typed", typed, "--imputed", imputed, "--out", prefix)


def test_bcftools_annotates_imputed_typed_and_absent_variants_under_each_array():
    score_array("a", typed=[SITES[2]], imputed=[*SITES, MONOMORPHIC_SITE])
    score_array("b", typed=[SITES[0], MONOMORPHIC_SITE], imputed=SITES[:4])
    run = PrepareRun("imputability", Path("out").resolve(), run=["omni2.5=a", "omni2-5=b"])
    assert run.summary["info_keys"] == {"omni2_5": "omni2.5", "omni2_5_2": "omni2-5"}

    run_tool("tabix", "truth.vcf.gz")
    table = run.get_path("imputability.vcf.gz")
    run_tool("bcftools", "annotate", "-a", table, "-c", "INFO", "-o", "mine.vcf", "truth.vcf.gz")
    names = [
        f"{f}_{key}" for key in ("omni2_5", "omni2_5_2") for f in ("IQS", "R2", "TYPED", "ABSENT")
    ]
    query = " ".join(f"%{name}" for name in ["COHORT_MAF", *names])
    scores = read_table("a.variants.tsv.gz")[0]
    assert 0 < float(scores["iqs"]) < float(scores["r2"]) < 1
    imputed, typed, absent = f"{scores['iqs']} {scores['r2']} . .", "1 1 1 .", "0 0 . 1"
    assert run_tool("bcftools", "query", "-f", query + "\n", "mine.vcf").splitlines() == [
        f"0.375 {imputed} {typed}",
        f"0.375 {imputed} {imputed}",
        f"0.375 {typed} {imputed}",
        f"0.375 {imputed} {imputed}",
        f"0.375 {imputed} {absent}",
        "0 . . . . . . 1 .",
    ]


@pytest.mark.parametrize(
    ("runs", "message"),
    [(["a"], "is not NAME=PATH"), (["a=a", "b=b"], "differ in the order of their chromosomes")],
)
def test_invalid_runs_are_rejected(runs, message):
    score_array("a", typed=[SITES[2]], imputed=SITES)
    score_array("b", typed=[SITES[2]], imputed=SITES[2:] + SITES[:2])
    assert message in PrepareRun("imputability", Path("out").resolve(), run=runs, status=2).stderr
