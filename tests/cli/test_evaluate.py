"""imputiq-evaluate: agreement with the file-based stages, and leakage in leave-one-out."""

import random
from pathlib import Path
from statistics import mean

import pytest

from tests.cohorts import is_on_omni, load_example, make_males_haploid
from tests.files import read_parsed_table, read_tables, write_lines
from tests.stages import StageRun
from tests.vcf import Row

LAST_POS = 1_200_000
COHORT = load_example("panel", 60, LAST_POS)
SAMPLE_COUNT = len(COHORT.samples)
SEPARATE_FAMILIES = range(SAMPLE_COUNT)


def run(command, name, **options):
    return StageRun(command, Path(name).absolute(), **{"threads": 1} | options)


def mask(cohort):
    return cohort.filter(is_on_omni).map(Row.erase_phase)


def write_folds(cohort, folds):
    rows = [f"{sample}\tcohort\t{fold + 1}" for sample, fold in zip(cohort.samples, folds)]
    return write_lines("people.tsv", ["sample\tsource\tfold", *rows])


def evaluate(name, cohort=COHORT, folds=SEPARATE_FAMILIES, design="loo", **options):
    """Returns the prefix of the merged tables."""
    typed = mask(cohort).write(f"{name}.typed.vcf")
    options = {"genotypes": cohort, "folds": write_folds(cohort, folds)} | options
    run("evaluate", f"part_{name}", design=design, typed=f"omni={typed}", **options)
    run("score", name, merge=f"part_{name}.omni")
    return name


def read_variants(prefix):
    return read_parsed_table(f"{prefix}.variants.tsv.gz")


def compute_mean_iqs(prefix, predicate):
    return mean(row["iqs"] for row in read_variants(prefix) if predicate(row))


def is_common(row):
    return row["maf"] > 0.05


def plant_variants(cohort, carrier_sets):
    """Adds a variant named "planted" for each set of heterozygous samples."""
    positions = {row.pos for row in cohort.rows}
    unused = [pos for pos in range(1_010_000, LAST_POS, 97) if pos not in positions]
    rows = list(cohort.rows)
    for pos, carriers in zip(unused, carrier_sets):
        calls = ["0/1" if index in carriers else "0/0" for index in range(len(cohort.samples))]
        rows.append(Row("20", pos, "planted", "A", "G", tuple(calls)))
    return type(cohort)(cohort.samples, sorted(rows, key=lambda row: row.key))


def is_planted(row):
    return row["id"] == "planted"


def assert_same_tables(prefix, expected_prefix, ignored_column=None):
    for suffix in "variants.tsv.gz", "excluded.tsv.gz", "samples.tsv", "calibration.tsv":
        actual, expected = (read_parsed_table(f"{p}.{suffix}") for p in (prefix, expected_prefix))
        assert len(actual) == len(expected) > 0
        for row, expected_row in zip(actual, expected):
            row.pop(ignored_column, None)
            expected_row.pop(ignored_column, None)
            assert row == pytest.approx(expected_row, abs=2e-4, nan_ok=True)


@pytest.mark.parametrize("is_haploid", [False, True])
def test_panel_design_equals_imputing_to_a_file_and_scoring_it(is_haploid):
    all_samples = make_males_haploid(COHORT, 0, LAST_POS) if is_haploid else COHORT
    cohort = all_samples.select_samples(range(12)).filter(lambda row: row.pos % 11)
    panel = all_samples.select_samples(range(12, SAMPLE_COUNT)).filter(lambda row: row.pos % 7)
    imputed = run("impute", "imputed", genotypes=mask(cohort), panel=panel).get_path("vcf.gz")
    expected = run("score", "expected", imputed=imputed, truth=cohort, typed=mask(cohort))
    assert_same_tables(evaluate("out", cohort, design="panel", panel=panel), expected.prefix)


def test_folds_equal_phasing_each_panel_and_imputing_to_files():
    folds = [index % 3 for index in range(SAMPLE_COUNT)]
    imputed = []
    for fold in range(3):
        members = [index for index in range(SAMPLE_COUNT) if folds[index] == fold]
        others = COHORT.select_samples(sorted(set(range(SAMPLE_COUNT)) - set(members)))
        panel = run("impute", "panel", genotypes=others.map(Row.erase_phase), phase_only=True)
        target = mask(COHORT.select_samples(members))
        result = run("impute", f"fold{fold}", genotypes=target, panel=panel.get_path("vcf.gz"))
        imputed.append(result.get_path("vcf.gz"))
    expected = run("score", "expected", imputed=imputed, truth=COHORT, typed=mask(COHORT))
    assert_same_tables(evaluate("out", folds=folds, design="folds"), expected.prefix, "reported")


def test_loo_is_accurate_and_independent_of_input_phase_and_threads():
    phased = evaluate("phased")
    unphased = evaluate("unphased", COHORT.map(Row.erase_phase), threads=3)
    assert read_tables(phased) == read_tables(unphased) != {}
    assert 0.8 < compute_mean_iqs(phased, is_common) < 0.98
    assert compute_mean_iqs(phased, lambda row: row["minor_count"] == 1) < 0.01


def test_loo_phases_a_doubleton_without_the_imputed_carrier():
    """Carriers are drawn at random, so accuracy above that of folds is leakage."""
    generator = random.Random(1)
    cohort = plant_variants(COHORT, [generator.sample(SEPARATE_FAMILIES, 2) for _ in range(1500)])
    unphased = cohort.map(Row.erase_phase)
    phased = run("impute", "whole", genotypes=unphased, phase_only=True).get_path("vcf.gz")
    leaked = evaluate("leaked", cohort, genotypes=phased, keep_phase=True)
    folds = evaluate("folds", cohort, [index % 30 for index in SEPARATE_FAMILIES], "folds")
    loo_iqs, folds_iqs, leaked_iqs = (
        compute_mean_iqs(prefix, is_planted) for prefix in (evaluate("loo", cohort), folds, leaked)
    )
    assert abs(loo_iqs - folds_iqs) < (leaked_iqs - folds_iqs) / 3


def test_loo_excludes_the_whole_family():
    names = [*COHORT.samples, "duplicate"]
    cohort = COHORT.select_samples([*SEPARATE_FAMILIES, 7], names)
    cohort = plant_variants(cohort, [(7, SAMPLE_COUNT)] * 200)
    separate = evaluate("separate", cohort, range(len(names)))
    together = evaluate("together", cohort, [*SEPARATE_FAMILIES, 7])
    assert compute_mean_iqs(separate, is_planted) > 0.2
    assert compute_mean_iqs(together, is_planted) <= 0


def test_arrays_are_independent_and_one_with_too_few_sites_is_not_imputed():
    omni = mask(COHORT)
    arrays = {
        "sparse": omni.filter(lambda row: row.pos % 3 == 0),
        "empty": omni.filter(lambda row: row in omni.rows[:4]),
        "omni": omni,
    }
    typed = [f"{name}={vcf.write(f'{name}.vcf')}" for name, vcf in arrays.items()]
    folds = write_folds(COHORT, SEPARATE_FAMILIES)
    run("evaluate", "all", design="loo", genotypes=COHORT, folds=folds, typed=typed)
    run("score", "merged", merge="all.omni")
    assert read_tables("merged") == read_tables(evaluate("one")) != {}
    reasons = [row["reason"] for row in read_parsed_table("all.empty.excluded.tsv.gz")]
    assert (reasons.count("typed"), reasons.count("not_imputed")) == (4, len(COHORT.rows) - 4)


@pytest.mark.parametrize(
    ("cohort", "options", "interval"),
    [
        (make_males_haploid(COHORT, 1_060_000, 1_140_000), {}, range(LAST_POS + 1)),
        (COHORT, {"segment_megabytes": 1, "buffer": 20_000}, range(LAST_POS + 1)),
        (COHORT, {"region": "20:1050000-1100000"}, range(1_050_000, 1_100_001)),
        (COHORT + COHORT.rename_chromosome("21"), {}, range(LAST_POS + 1)),
    ],
    ids=["pseudoautosomal", "memory limit", "region", "two chromosomes"],
)
def test_segments_score_each_site_once(cohort, options, interval):
    prefix = evaluate("out", cohort, **options)
    expected = cohort.filter(lambda row: row.pos in interval and not is_on_omni(row))
    assert [row["pos"] for row in read_variants(prefix)] == [row.pos for row in expected.rows]
    assert compute_mean_iqs(prefix, is_common) > 0.75


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"design": "self"}, "is not loo, folds or panel"),
        ({"folds": [0] * SAMPLE_COUNT}, "its panel has fewer than 2"),
        ({"folds": range(5)}, f"sample '{COHORT.samples[5]}' has no fold"),
        ({"typed": "typed.vcf"}, "is not NAME=PATH"),
        ({"design": "panel", "panel": COHORT.map(Row.erase_phase)}, "must be phased and complete"),
    ],
)
def test_invalid_input_is_rejected(options, message):
    defaults = {"design": "loo", "typed": f"omni={mask(COHORT).write('typed.vcf')}"}
    options = defaults | options | {"folds": write_folds(COHORT, options.get("folds", range(60)))}
    assert message in run("evaluate", "out", genotypes=COHORT, status=2, **options).stderr
    assert not list(Path().glob("out.omni*"))
