"""Irregular imputed files and samples, as the experiments of one samplesheet."""

import random

import pytest

from tests.cohorts import simulate_pedigree
from tests.files import read_json, read_table, write_lines
from tests.vcf import Row, Vcf
from tests.workflow.pipeline import COHORT, PANEL, PipelineRun, write_samplesheet

NAMES = [f"s{index}" for index in range(20)]
PEDIGREE = simulate_pedigree()
POORLY_CALLED = COHORT.map(lambda r: r.map_calls(lambda i, c: "." if i == 2 and r.pos % 2 else c))


def simulate_truth():
    rng = random.Random(1)
    calls = (rng.choices(["0/0", "0/1", "1/1"], [6, 3, 1], k=len(NAMES)) for _ in range(200))
    return Vcf(NAMES, [Row("1", 100 * n, ".", "A", "G", tuple(c)) for n, c in enumerate(calls, 1)])


TRUTH = simulate_truth()


def format_probabilities(correct, incorrect):
    return lambda call: ",".join(correct if n == call.count("1") else incorrect for n in range(3))


# The truth, FORMAT, and each sample's field given its true call.
IMPUTED = {
    "constant": (TRUTH, "GP", lambda _: "0.6,0.3,0.1"),
    "plain": (TRUTH, "GP", format_probabilities("0.8", "0.1")),
    "unnormalised": (TRUTH, "GP", format_probabilities("0.4", "0.05")),
    "phred": (TRUTH, "GP", format_probabilities("0.9691", "10")),
    "disagreeing": (
        TRUTH,
        "GT:DS:GP",
        lambda call: "1/1:2:" + format_probabilities("0.8", "0.1")(call),
    ),
    "alt_major": (TRUTH.map(Row.swap_alleles), "GP", format_probabilities("0.8", "0.1")),
    "dosage": (TRUTH, "DS", lambda call: str(call.count("1"))),
    "calls": (TRUTH, "GT", str),
    "negative": (TRUTH, "GP", format_probabilities("1.2", "-0.1")),
}


def write_imputed(path, truth, keys, field):
    truth.map(lambda row: row.map_calls(lambda _, call: field(call))).write(path)
    path.write_text(path.read_text().replace("\tGT\t", f"\t{keys}\t"))
    return path


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("score_hazards")
    experiments = {
        name: {
            "genotypes": case[0].write(directory / f"{name}.truth.vcf"),
            "imputed": write_imputed(directory / f"{name}.vcf", *case),
        }
        for name, case in IMPUTED.items()
    }
    swapped_samples = Vcf([NAMES[1], NAMES[0], *NAMES[2:]], TRUTH.rows).write(
        directory / "mixed_up.vcf"
    )
    experiments["mixed_up"] = experiments["calls"] | {"imputed": swapped_samples}
    experiments["poor"] = {
        "genotypes": POORLY_CALLED.write(directory / "p.vcf"),
        "design": "holdout",
    }
    experiments["family"] = {
        "genotypes": PEDIGREE.select_samples([30, 31]).write(directory / "children.vcf"),
        "panel": PEDIGREE.select_samples(range(30)).write(directory / "founders.vcf"),
        "array": write_lines(
            directory / "omni.tsv", [f"1\t{row.pos}" for row in PEDIGREE.rows[::2]]
        ),
    }
    return PipelineRun(
        directory,
        *("-c", write_lines(directory / "on.config", ["process.errorStrategy = 'ignore'"])),
        input=write_samplesheet(directory / "sheet.csv", experiments),
        min_call_rate=0.9,
        rounds=2,
        chunk_size=10**9,
    )


def get_tables(run, name):
    return run.get_tables(name, "imputed", "no_array")


def get_column(run, name, key):
    return [row[key] for row in get_tables(run, name).variants]


def test_a_constant_dosage_scores_zero(run):
    assert get_column(run, "constant", "r2") == get_column(run, "constant", "iqs") == ["0"] * 200


@pytest.mark.parametrize("name", ["unnormalised", "phred", "disagreeing", "alt_major"])
def test_the_same_probabilities_score_equally_in_every_encoding(run, name):
    assert list(map(float, get_column(run, name, "concordance"))) == pytest.approx(
        [0.8] * 200, 1e-4
    )
    plain = list(map(float, get_column(run, "plain", "iqs")))
    assert list(map(float, get_column(run, name, "iqs"))) == pytest.approx(plain, 1e-4)


def test_samples_are_pooled_on_the_minor_allele(run):
    one, other = (
        read_table(get_tables(run, n).get_path("samples.tsv")) for n in ("plain", "alt_major")
    )
    assert [row["pooled_r2"] for row in one] == [row["pooled_r2"] for row in other]


def test_dosages_give_r2_alone_and_calls_are_certain(run):
    assert get_column(run, "dosage", "r2") == get_column(run, "calls", "iqs") == ["1"] * 200
    assert get_column(run, "dosage", "iqs") == ["NA"] * 200


def test_a_negative_probability_stops_its_task(run):
    (task,) = run.list_tasks("FAILED")
    (directory,) = run.find_work_directories(task)
    assert "negative" in task and (directory / ".exitcode").read_text() == "2"
    assert "not a valid probability" in (directory / ".command.err").read_text()


def test_swapped_samples_are_flagged(run):
    rows = read_table(get_tables(run, "mixed_up").get_path("samples.tsv"))
    assert {row["sample"] for row in rows if row["flag"] == "stranger"} == {"s0", "s1"}


def test_a_low_call_rate_drops_the_sample_and_no_site(run):
    counts = read_json(run.results / "preparation/poor/study.summary.json")["counts"]
    assert counts["cohort_samples"] == {"used": 15, "low_call_rate": 1}
    assert counts["cohort_sites"] == {"same": len(COHORT.rows)}


def test_relatives_in_the_panel_are_reported(run):
    findings = read_json(run.results / "report.summary.json")["findings"]
    (finding,) = [finding for finding in findings if finding["kind"] == "relatives"]
    assert finding["headline"] == "5 pairs of close relatives"
    assert run.get_tables("family").description["panel_samples"] == 30


def test_an_old_imputer_is_rejected_before_any_imputing(tmp_path):
    write_lines(tmp_path / "minimac4", ["#!/bin/sh", "echo minimac v4.0.1"]).chmod(0o755)
    run = PipelineRun(
        tmp_path,
        genotypes=COHORT.write(tmp_path / "cohort.vcf"),
        panel=PANEL.write(tmp_path / "panel.vcf"),
        imputers="minimac4",
        extra_path=[tmp_path],
        expect_failure=True,
    )
    assert "is version 4.0.1" in run.log
    assert not any(task.startswith(("PHASE", "MINIMAC4")) for task in run.list_tasks())
