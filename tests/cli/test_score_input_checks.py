"""Typed flags, inverted A/T and C/G SNPs, allele order and genome builds in imputiq-score."""

import numpy as np
import pytest

from tests.cli.imputed_cohort import ImputedCohort
from tests.files import read_parsed_table, read_summary, write_lines
from tests.stages import run_stage
from tests.vcf import format_record, make_sample_names, write_vcf

FILES = ["--truth", "truth.vcf", "--imputed", "imputed.vcf"]
IMP_HEADER = ['##INFO=<ID=IMP,Number=0,Type=Flag,Description="">']


def write_flagged(path, cohort, typed_positions):
    records = zip(
        cohort.positions, cohort.format_imputed_records(), cohort.format_imputed_records(info="IMP")
    )
    lines = [typed if pos in typed_positions else imputed for pos, typed, imputed in records]
    return write_vcf(path, lines, header=IMP_HEADER)


def write_positions(path, positions):
    return write_lines(path, [f"1 {pos}" for pos in positions])


def read_scored_positions():
    return [row["pos"] for row in read_parsed_table("out.variants.tsv.gz")]


@pytest.fixture
def cohort(working_directory):
    cohort = ImputedCohort.simulate(1, sites=240, samples=40)
    write_vcf("truth.vcf", cohort.format_truth_records())
    return cohort


def test_flagged_sites_are_never_scored(cohort):
    typed = cohort.positions[::4]
    untyped = [pos for pos in cohort.positions if pos not in typed]
    write_flagged("imputed.vcf", cohort, typed)
    run_stage("score", *FILES, "--out", "out")
    assert read_scored_positions() == untyped
    assert read_summary()["typed_expression"] == "INFO/IMP=0"
    write_positions("typed.txt", [untyped[0], *typed[20:]])
    run_stage("score", *FILES, "--typed", "typed.txt", "--out", "out")
    assert read_scored_positions() == untyped[1:]
    expected = {"flagged_only": 20, "listed_and_flagged": 40, "listed_only": 1}
    assert read_summary()["checks"]["typed_flags"] == expected
    for arguments in ([*FILES, "--score-typed"], FILES[2:]):
        run_stage("score", *arguments, "--out", "out")
        assert read_scored_positions() == cohort.positions


def test_typed_file_of_another_array_stops(cohort):
    write_flagged("imputed.vcf", cohort, cohort.positions[::4])
    arguments = [*FILES, "--typed", write_positions("typed.txt", cohort.positions[::3])]
    run_stage("score", *arguments, "--partial", "--out", "part")
    for command in (arguments, ["--merge", "part"]):
        message = run_stage("score", *command, "--out", "out", status=2).stderr
        assert "of its 80 sites there, only 20 are flagged as typed" in message


@pytest.mark.parametrize("shift", [0, 1])
def test_holdout_rounds_are_checked_against_flags(cohort, shift):
    rounds = [set(cohort.positions) - set(cohort.positions[index::3]) for index in range(3)]
    arguments = ["--truth", "truth.vcf", "--out", "out"]
    for index in range(3):
        arguments += ["--imputed", write_flagged(f"{index}.vcf", cohort, rounds[index])]
        arguments += ["--typed", write_positions(f"{index}.txt", sorted(rounds[index - shift]))]
    result = run_stage("score", *arguments, status=2 * shift)
    if shift:
        assert "flags 240 sites as typed in the round whose --typed" in result.stderr
    else:
        assert read_scored_positions() == cohort.positions


def test_unflagged_copies_of_the_truth_stop():
    cohort = ImputedCohort.simulate(1, sites=500, samples=40)
    write_vcf("truth.vcf", cohort.format_truth_records())
    write_vcf("imputed.vcf", cohort.format_truth_records())
    write_positions("typed.txt", cohort.positions[::10])
    result = run_stage("score", *FILES, "--typed", "typed.txt", "--out", "out", status=2)
    assert "equal the truth with certainty in every sample" in result.stderr


def write_strand_files(inverted_step=None, is_informative=True):
    """Every fifth SNP is A/T, and every `inverted_step`th of those is inverted in the truth."""
    cohort = ImputedCohort.simulate(2, sites=600, samples=30)
    if not is_informative:
        cohort.estimates = np.random.default_rng(3).permuted(cohort.estimates, axis=1)
    if inverted_step:
        cohort.haplotypes[:: 5 * inverted_step] ^= 1
    for path, records in [
        ("truth.vcf", cohort.format_truth_records),
        ("imputed.vcf", cohort.format_imputed_records),
    ]:
        pairs = zip(records(), records(alt="T"))
        write_vcf(path, [pair[index % 5 == 0] for index, pair in enumerate(pairs)])


@pytest.mark.parametrize("is_informative", [True, False])
def test_inverted_ambiguous_snps_are_all_excluded(is_informative):
    write_strand_files(None, is_informative)
    run_stage("score", *FILES, "--out", "out")
    aligned = read_parsed_table("out.variants.tsv.gz")
    assert len(aligned) == 600
    write_strand_files(2, is_informative)
    result = run_stage("score", *FILES, "--out", "out")
    assert "A/T and C/G SNPs have inverted alleles" in result.stderr
    assert read_parsed_table("out.variants.tsv.gz") == [row for row in aligned if row["alt"] == "G"]
    run_stage("score", *FILES, "--same-strand", "--out", "out")
    assert len(read_scored_positions()) == 600


def test_merge_checks_strands_over_all_parts():
    write_strand_files(2)

    def merge_parts(*options, status):
        for part, region in [("a", "1:1-1999"), ("b", "1:2000-")]:
            run_stage("score", *FILES, *options, "--region", region, "--partial", "--out", part)
        return run_stage("score", "--merge", "a", "b", "--out", "out", status=status).stderr

    assert "have scored 2 A/T and C/G SNPs" in merge_parts(status=2)
    merge_parts("--exclude-ambiguous", status=0)
    assert len(read_scored_positions()) == 480


def test_oxford_indels_with_alt_first():
    alleles = [(10, "A", "G"), (20, "A", "AT"), (30, "CTG", "C"), (40, "A", "AT"), (40, "AT", "A")]
    calls = ["0/0 0/1 1/1"] * 4 + ["0/1 0/1 0/0"]
    write_vcf(
        "truth.vcf", [format_record(pos, text, *pair) for (pos, *pair), text in zip(alleles, calls)]
    )
    triples = {"0/0": "0 0 1", "0/1": "0 1 0", "1/1": "1 0 0"}
    lines = [
        f"1 v{pos} v{pos} {pos} {alt} {ref} " + " ".join(triples[call] for call in text.split())
        for (pos, ref, alt), text in zip(alleles, calls)
    ]
    write_lines("imputed.gen", lines)
    write_lines(
        "imputed.sample",
        ["ID_1 ID_2 missing", "0 0 0", *(f"{n} {n} 0" for n in make_sample_names(3))],
    )
    write_vcf("typed.vcf", [format_record(30, calls[2], "CTG", "C")])
    inputs = ["--imputed", "imputed.gen", "--sample-file", "imputed.sample", "--typed", "typed.vcf"]
    run_stage("score", "--truth", "truth.vcf", *inputs, "--out", "out")
    rows = read_parsed_table("out.variants.tsv.gz")
    assert sorted((row["pos"], row["ref"], row["alt"], row["iqs"]) for row in rows) == [
        (*site, 1) for site in alleles if site[0] != 30
    ]


@pytest.mark.parametrize(
    "options",
    [[], ["--absent-is-reference"], ["--snps-only", "--rsids-only"], ["--region", "1:1-4000"]],
)
@pytest.mark.parametrize("has_invariant_sites", [False, True])
def test_chance_overlap_stops_under_every_option(options, has_invariant_sites):
    generator = np.random.default_rng(4)
    true_positions, positions = (
        np.flatnonzero(generator.random(8000) < 0.15) + 1 for _ in range(2)
    )
    truth = {
        pos: format_record(pos, "0/0 0/0", alt=".") for pos in range(1, 8001) if has_invariant_sites
    }
    truth |= {pos: format_record(pos, "0/0 0/1") for pos in true_positions}
    write_vcf("truth.vcf", truth.values())
    write_vcf("imputed.vcf", [format_record(pos, "0/0 0/1") for pos in positions])
    run_stage("score", *FILES, *options, "--partial", "--out", "part")
    for arguments in ([*FILES, *options], ["--merge", "part"]):
        assert (
            "expected by chance" in run_stage("score", *arguments, "--out", "out", status=2).stderr
        )


def test_typed_list_of_another_build_stops():
    generator = np.random.default_rng(5)
    positions, listed_positions = (
        np.flatnonzero(generator.random(9000) < rate) + 1 for rate in (0.15, 0.03)
    )
    write_vcf("truth.vcf", [format_record(pos, "0/0 0/1") for pos in positions])
    write_vcf("imputed.vcf", [format_record(pos, "0/1 0/1") for pos in positions])
    for command in (["score", *FILES], ["ld", "--genotypes", "truth.vcf"]):
        run_stage(*command, "--typed", write_positions("right.txt", positions[::5]), "--out", "out")
        arguments = ["--typed", write_positions("wrong.txt", listed_positions), "--out", "out"]
        assert "expected by chance" in run_stage(*command, *arguments, status=2).stderr


def test_groups_column_is_selected_by_name(cohort):
    write_vcf("imputed.vcf", cohort.format_imputed_records())
    rows = [
        f"{name}\tp{index % 4}\tsp{index % 2}" for index, name in enumerate(make_sample_names(40))
    ]
    write_lines("groups.tsv", ["sample\tpop\tsuper_pop", *rows])
    run_stage(
        "score", *FILES, "--groups", "groups.tsv", "--groups-column", "super_pop", "--out", "out"
    )
    assert {row["group"] for row in read_parsed_table("out.samples.tsv")} == {"sp0", "sp1"}
