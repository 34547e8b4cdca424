"""Each model recovers simulated tracts, and unreliable fits are reported."""

import os

import numpy as np
import pytest

from tests.admixture import (
    NO_PANELS,
    AdmixtureSimulation,
    simulate_frequencies,
    simulate_sources,
    write_labels,
)
from tests.files import write_lines
from tests.vcf import Row, Vcf


@pytest.fixture(scope="module")
def simulation(tmp_path_factory):
    return AdmixtureSimulation(
        tmp_path_factory.mktemp("two"), "A=0.7,B=0.3", people=100, erase_phase=True
    )


@pytest.fixture(scope="module")
def three_way_simulation(tmp_path_factory):
    return AdmixtureSimulation(
        tmp_path_factory.mktemp("three"), "A=0.4,B=0.3,C=0.3", people=100, erase_phase=True
    )


@pytest.mark.parametrize(
    ("options", "min_accuracy"),
    [
        ({"model": "uswitch"}, 0.97),
        ({"model": "switch"}, 0.97),
        ({"model": "switch-mhmm"}, 0.96),
        ({"model": "switch-mhmm", "pairs": "panels"}, 0.96),
        ({"model": "mhmm"}, 0.96),
        ({"model": "lamp"}, 0.94),
        ({"model": "mcmc", "mcmc_iterations": 20}, 0.96),
        (NO_PANELS, 0.96),
        (NO_PANELS | {"model": "lamp", "generations": 7, "alpha": 0.3}, 0.85),
        (NO_PANELS | {"model": "mcmc", "mcmc_iterations": 20}, 0.95),
    ],
    ids=str,
)
def test_each_model_calls_unphased_samples(simulation, tmp_path, options, min_accuracy):
    run = simulation.infer_ancestry(tmp_path / "out", **options)
    assert simulation.measure_accuracy(run) > min_accuracy
    assert run.ancestry["reliable"]


@pytest.mark.parametrize("model", ["uswitch", "switch-mhmm", "lamp"])
def test_three_ancestries_with_missing_calls(three_way_simulation, tmp_path, model):
    def set_calls_missing(row):
        return row.map_calls(
            lambda index, call: "./." if (index + row.pos // 1000) % 7 == 0 else call
        )

    run = three_way_simulation.infer_ancestry(
        tmp_path / "out", model=model, genotypes=three_way_simulation.admixed.map(set_calls_missing)
    )
    assert three_way_simulation.measure_accuracy(run) > 0.9
    assert run.ancestry["chromosomes"][0]["missing_share"] == pytest.approx(1 / 7, abs=0.01)


def test_the_default_is_the_best_model_that_the_input_allows(simulation, tmp_path):
    with_panels = simulation.infer_ancestry(tmp_path / "panels", model=None)
    without_panels = simulation.infer_ancestry(tmp_path / "none", **NO_PANELS)
    assert (with_panels.ancestry["model"], without_panels.ancestry["model"]) == (
        "haplotype",
        "uswitch",
    )
    assert f"model uswitch: {without_panels.ancestry['model_reason']}" in without_panels.stderr


@pytest.mark.parametrize("generations", [6, 16])
def test_generations_and_fractions_are_estimated(tmp_path, generations):
    simulation = AdmixtureSimulation(tmp_path, "A=0.7,B=0.3", people=200, generations=generations)
    fit = simulation.infer_ancestry(tmp_path / "out").ancestry
    assert fit["generations"] == pytest.approx(generations, rel=0.2)
    assert fit["fractions"] == pytest.approx([0.7, 0.3], abs=0.05)
    assert fit["generations_estimated"] and fit["fractions_estimated"]


def test_fixed_parameters_are_kept_and_a_reversed_alpha_is_reported(simulation, tmp_path):
    named = simulation.infer_ancestry(tmp_path / "named", generations=7, alpha="B=0.3,A=0.7")
    assert (named.ancestry["generations"], named.ancestry["fractions"]) == (7, [0.7, 0.3])
    assert named.ancestry["warnings"] == []
    assert "Check the order" in simulation.infer_ancestry(tmp_path / "reversed", alpha=0.3).stderr


def test_phase_is_used_and_switch_errors_are_tolerated(tmp_path):
    simulation = AdmixtureSimulation(tmp_path, "A=0.5,B=0.5")
    assert simulation.evaluate_calls(simulation.infer_ancestry(tmp_path / "true"))["haploid"] > 0.98

    def add_switch_errors(row):
        return row.map_calls(
            lambda i, call: call[::-1] if (row.pos // 10**6 + i) // 5 % 2 else call
        )

    run = simulation.infer_ancestry(
        tmp_path / "switched", genotypes=simulation.admixed.map(add_switch_errors)
    )
    assert simulation.measure_accuracy(run) > 0.96
    assert run.ancestry["generations"] < 9


def test_one_sample_does_not_collapse(simulation, tmp_path):
    for name in ("ADM00000", "ADM00001", "ADM00002"):
        run = simulation.infer_ancestry(
            tmp_path / name, samples=write_lines(tmp_path / "one.txt", [name])
        )
        assert run.ancestry["people"] == 1
        assert simulation.measure_accuracy(run) > 0.93


def test_unsampled_frequencies_outperform_the_naive_estimator(simulation, tmp_path):
    run = simulation.infer_ancestry(tmp_path / "out", panels="A", unsampled="B")
    rows = run.read_table("frequencies.tsv.gz")
    learned_error, naive_error = (
        np.abs(np.array([float(row[column]) for row in rows]) - simulate_frequencies()["B"]).mean()
        for column in ("B", "naive_B")
    )
    assert learned_error < 0.7 * naive_error
    assert run.ancestry["fractions"][1] == pytest.approx(0.3, abs=0.06)
    assert run.ancestry["unsampled"] == ["B"]
    assert simulation.measure_accuracy(run) > 0.96


def test_a_third_ancestry_is_learned_with_or_without_panels(three_way_simulation, tmp_path):
    all_panels = three_way_simulation.measure_accuracy(
        three_way_simulation.infer_ancestry(tmp_path / "all")
    )
    withheld_run = three_way_simulation.infer_ancestry(
        tmp_path / "withheld", panels="A,B", unsampled="C"
    )
    assert three_way_simulation.measure_accuracy(withheld_run) > all_panels - 0.03
    assert withheld_run.ancestry["reliable"]
    assert (
        three_way_simulation.measure_accuracy(
            three_way_simulation.infer_ancestry(tmp_path / "none", **NO_PANELS, ancestries=3)
        )
        > 0.9
    )


def test_an_unsampled_ancestry_that_is_absent_takes_no_tracts(simulation, tmp_path):
    run = simulation.infer_ancestry(tmp_path / "out", unsampled="C")
    assert simulation.measure_accuracy(run) > 0.96
    assert "no sign of the ancestry 'C'" in run.stderr


def test_a_frequency_table_replaces_panels(simulation, tmp_path):
    def format_line(index, row):
        a, b = (simulate_frequencies()[name][index] for name in "AB")
        if index % 10 == 1:
            return f"chr1,{row.pos},{row.alt},{row.ref},{1 - b},{1 - a}"
        return f"chr1,{row.pos},{row.ref},{row.alt},{b},{'NA' if index == 7 else a}"

    lines = [
        "CHROM,POS,REF,ALT,B,A",
        *(format_line(*indexed_row) for indexed_row in enumerate(simulate_sources().rows)),
    ]
    run = simulation.infer_ancestry(
        tmp_path / "out", **NO_PANELS, frequencies=write_lines(tmp_path / "f.csv", lines)
    )
    assert simulation.measure_accuracy(run) > 0.97
    assert run.summary["counts"]["alleles"] == {"swapped": 150}
    rerun = simulation.infer_ancestry(
        tmp_path / "again", **NO_PANELS, frequencies=run.get_path("frequencies.tsv.gz")
    )
    assert simulation.measure_accuracy(rerun) > 0.97


@pytest.mark.parametrize("model", ["uswitch", "haplotype"])
def test_tracts_that_fit_no_panel_get_no_probability(three_way_simulation, tmp_path, model):
    run = three_way_simulation.infer_ancestry(
        tmp_path / "out", panels="A,B", model=model, posteriors=True
    )
    assert "fit no panel" in run.stderr and "--unsampled" in run.stderr
    assert not run.ancestry["reliable"]
    unassigned_tracts = [row for row in run.read_table("tracts.bed") if row["fit"] == "no_panel"]
    assert unassigned_tracts and {row["probability"] for row in unassigned_tracts} == {"NA"}
    assert any(
        call.endswith(":.:.") for call in Vcf.read(run.get_path("anc.vcf.gz")).rows[700].calls
    )
    assert (
        three_way_simulation.infer_ancestry(tmp_path / "all", model=model).ancestry[
            "no_panel_share"
        ]
        < 0.02
    )


@pytest.mark.parametrize("options", [{}, NO_PANELS], ids=["panels", "no panels"])
def test_indistinguishable_ancestries_get_no_probabilities(tmp_path, options):
    indistinguishable = AdmixtureSimulation(tmp_path, "A=0.8,TWIN=0.2", erase_phase=True)
    run = indistinguishable.infer_ancestry(tmp_path / "out", **options)
    assert "are indistinguishable" in run.stderr
    assert not run.ancestry["reliable"]
    assert {row["probability"] for row in run.read_table("tracts.bed")} == {"NA"}


def test_an_admixed_panel_is_reported(simulation, tmp_path):
    admixed = AdmixtureSimulation(tmp_path, "A=0.4,B=0.6", people=30, seed=9).admixed
    panel = simulation.panel.select_samples(
        [i for i, name in enumerate(simulation.panel.samples) if name[0] == "A"]
    )
    panel = panel.join_samples(
        admixed.select_samples(range(30), [f"B{index:02d}" for index in range(30)])
    )
    labels = write_labels(tmp_path / "mixed.tsv", panel.samples)
    run = simulation.infer_ancestry(tmp_path / "out", reference=panel, populations=labels)
    assert "panel 'B' has a held-out accuracy" in run.stderr and "--unsampled" in run.stderr
    assert not run.ancestry["reliable"]
    assert [p["held_out_accuracy"] > 0.95 for p in run.ancestry["panels"]] == [True, False]


@pytest.mark.parametrize("model", ["uswitch", "haplotype"])
def test_unadmixed_samples_are_reported_as_a_collapse(simulation, tmp_path, model):
    founders = [
        row.split()[0] for row in simulation.get_path("founders.tsv").read_text().splitlines()
    ]
    unadmixed = simulate_sources().select_samples(
        [i for i, n in enumerate(simulate_sources().samples) if n in founders and n[0] == "A"]
    )
    assert (
        "collapsed to one ancestry, 'A'"
        in simulation.infer_ancestry(
            tmp_path / "out", model=model, genotypes=unadmixed.map(Row.erase_phase)
        ).stderr
    )


def test_recombinations_and_breakpoints_outperform_the_null_model(simulation, tmp_path):
    run = simulation.infer_ancestry(tmp_path / "out")
    event_files = {
        "crossovers": simulation.get_path("crossovers.tsv"),
        "recombinations": run.get_path("recombinations.tsv"),
    }
    scores = simulation.evaluate_calls(run, **event_files)
    assert scores["breakpoints"]["by_person"]["f"] > 0.7
    assert scores["recombinations"]["called_from"] == "recombinations"
    assert (
        scores["recombinations"]["by_person"]["f"]
        > 3 * scores["recombinations"]["by_person_null"]["f"]
    )
    assert all(0 < float(row["probability"]) <= 1 for row in run.read_table("recombinations.tsv"))


@pytest.mark.parametrize(
    "options", [{}, NO_PANELS | {"model": "mcmc", "mcmc_iterations": 5}], ids=str
)
def test_results_do_not_depend_on_threads_or_instruction_set(simulation, tmp_path, options):
    single_thread = simulation.infer_ancestry(tmp_path / "one", **options)
    environment = os.environ | {"IMPUTIQ_SIMD": "baseline"}
    multi_thread = simulation.infer_ancestry(
        tmp_path / "other", threads=3, env=environment, **options
    )
    for suffix in single_thread.summary["outputs"]:
        assert (
            single_thread.get_path(suffix[1:]).read_bytes()
            == multi_thread.get_path(suffix[1:]).read_bytes()
        ), suffix
    assert single_thread.ancestry == multi_thread.ancestry
