"""End-to-end tests of the haplotype model."""

import os

import pytest

from tests.admixture import AdmixtureSimulation, simulate_sources
from tests.files import read_lines

INPUTS = {
    "phased": {},
    "unphased": {"ignore_phase": True},
    "unsampled": {"ignore_phase": True, "panels": "A", "unsampled": "B"},
}


@pytest.fixture(scope="module")
def simulation(tmp_path_factory):
    return AdmixtureSimulation(tmp_path_factory.mktemp("haplotype"), "A=0.7,B=0.3")


@pytest.mark.parametrize("options", INPUTS.values(), ids=INPUTS)
def test_calls_are_accurate_and_independent_of_instruction_set_and_threads(
    simulation, tmp_path, options
):
    options = options | {"model": None, "posteriors": True}
    single_thread = simulation.infer_ancestry(tmp_path / "one", threads=1, **options)
    assert single_thread.ancestry["model"] == "haplotype"
    assert simulation.measure_accuracy(single_thread) > 0.97
    environment = os.environ | {"IMPUTIQ_SIMD": "baseline"}
    multi_thread = simulation.infer_ancestry(
        tmp_path / "other", threads=3, env=environment, **options
    )
    for suffix in ("msp.tsv", "tracts.bed", "anc.vcf.gz"):
        assert (
            single_thread.get_path(suffix).read_bytes()
            == multi_thread.get_path(suffix).read_bytes()
        ), suffix
    assert single_thread.ancestry == multi_thread.ancestry


def test_unadmixed_samples_get_one_ancestry_and_do_not_bias_generations(tmp_path):
    simulation = AdmixtureSimulation(tmp_path, "A=0.5,B=0.5", people=60, generations=12)
    founders = {line.split()[0] for line in read_lines(simulation.get_path("founders.tsv"))}
    unadmixed = simulate_sources().select_samples(
        [i for i, name in enumerate(simulate_sources().samples) if name in founders]
    )
    combined_run = simulation.infer_ancestry(
        tmp_path / "mixed", model=None, genotypes=simulation.admixed.join_samples(unadmixed)
    )
    assert combined_run.ancestry["generations"] == pytest.approx(12, rel=0.2)
    founder_tracts = [
        row for row in combined_run.read_table("tracts.bed") if row["sample"] in founders
    ]
    assert [row["ancestry"] for row in founder_tracts] == [
        name[0] for name in unadmixed.samples for _ in "01"
    ]
