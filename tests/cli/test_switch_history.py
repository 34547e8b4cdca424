"""The generations since admixture, their intervals, panel drift and the ancestry scan."""

import json

import numpy as np
import pytest

from tests.admixture import run_switch
from tests.files import read_parsed_table, write_lines

LENGTH_CM = 120
PANEL_SIZE = 40


def simulate_ancestry(generator, cm, generations, fraction):
    """One haplotype's indicator of A, which is resampled `generations` - 1 times a Morgan."""
    count = generator.poisson((generations - 1) * LENGTH_CM / 100)
    crossovers = np.sort(generator.uniform(0, LENGTH_CM, count))
    return (generator.random(count + 1) < fraction)[np.searchsorted(crossovers, cm)]


def simulate_drift(generator, frequencies, drift):
    scale = 1 / drift - 1
    return generator.beta(frequencies * scale, (1 - frequencies) * scale).clip(0.01, 0.99)


class PulseSimulation:
    """Unrelated samples with ancestries A and B, at markers in linkage equilibrium."""

    def __init__(self, directory, markers_per_cm=16):
        self.directory = directory
        self.generator = np.random.default_rng(1)
        self.cm = np.arange(1, LENGTH_CM * markers_per_cm + 1) / markers_per_cm
        self.chromosomes = np.ones(len(self.cm), int)
        common = self.generator.uniform(0.1, 0.9, len(self.cm))
        self.panels = [simulate_drift(self.generator, common, 0.25) for _ in "AB"]
        self.sources = list(self.panels)

    def simulate_pulse(self, sample_count, generations, fraction=0.4):
        return np.array(
            [
                simulate_ancestry(self.generator, self.cm, generations, fraction)
                for _ in range(2 * sample_count)
            ]
        )

    def write_vcf(self, name, samples, frequencies):
        alleles = self.generator.random(frequencies.shape) < frequencies
        calls = np.array(["0|0", "0|1", "1|0", "1|1"])[2 * alleles[::2] + alleles[1::2]]
        header = ["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"]
        rows = [
            "\t".join([f"s{chrom}", str(round(cm * 1e6)), ".\tA\tG\t.\t.\t.\tGT", *row])
            for chrom, cm, row in zip(self.chromosomes, self.cm, calls.T.tolist())
        ]
        lines = ["##fileformat=VCFv4.2", "\t".join(header + samples), *rows]
        return write_lines(self.directory / name, lines)

    def infer_ancestry(self, is_a, **options):
        panel = [f"{name}{index}" for name in "AB" for index in range(PANEL_SIZE)]
        samples = [f"S{index}" for index in range(len(is_a) // 2)]
        self.inputs = {
            "genotypes": self.write_vcf("cohort.vcf", samples, np.where(is_a, *self.sources)),
            "reference": self.write_vcf(
                "panel.vcf", panel, np.repeat(self.panels, 2 * PANEL_SIZE, axis=0)
            ),
            "populations": write_lines(
                self.directory / "labels.tsv", [f"{name}\t{name[0]}" for name in panel]
            ),
        }
        return run_switch(self.directory / "out", **self.inputs, **options)


def assert_interval_contains(estimate, generations, max_ratio=2):
    lower, upper = estimate["generations_lower"], estimate["generations_upper"]
    assert lower < generations < upper < max_ratio * lower
    assert lower < estimate["generations"] < upper


def test_one_pulse_has_an_interval_and_no_significant_region(tmp_path):
    simulation = PulseSimulation(tmp_path)
    run = simulation.infer_ancestry(simulation.simulate_pulse(100, 15))
    assert_interval_contains(run.ancestry, 15)
    assert run.ancestry["generations"] == pytest.approx(15, rel=0.15)
    assert run.ancestry["dating"]["tract_generations"] == pytest.approx(15, rel=0.2)
    assert run.ancestry["reliable"] and run.ancestry["dating"]["pulses"] == []
    assert run.ancestry["scan"]["regions"] == []
    assert 3 < run.ancestry["scan"]["threshold"] < 4
    for panel in run.ancestry["panels"]:
        assert panel["drift"] == pytest.approx(0, abs=0.01)
    for row in read_parsed_table(run.get_path("decay.tsv"))[:10]:
        assert row["one_pulse"] == pytest.approx(row["covariance"], rel=0.1)


def test_sparse_markers_do_not_bias_the_generations(tmp_path):
    simulation = PulseSimulation(tmp_path, markers_per_cm=1)
    run = simulation.infer_ancestry(simulation.simulate_pulse(1000, 20))
    assert_interval_contains(run.ancestry, 20)
    assert run.ancestry["generations"] == run.ancestry["dating"]["generations"]


def test_a_proxy_panel_is_measured_and_biases_neither_generations_nor_scan(tmp_path):
    simulation = PulseSimulation(tmp_path)
    simulation.sources[0] = simulate_drift(simulation.generator, simulation.panels[0], 0.25)
    is_a = simulation.simulate_pulse(100, 12)
    run = simulation.infer_ancestry(is_a)
    assert_interval_contains(run.ancestry, 12)
    # Hudson's Fst is half of the drift of one of the two populations.
    drifts = [panel["drift"] for panel in run.ancestry["panels"]]
    assert drifts == pytest.approx([0.125, 0], abs=0.02)
    assert run.ancestry["fractions"][0] == pytest.approx(is_a.mean(), abs=0.01)
    assert run.ancestry["scan"]["regions"] == []
    assert run.ancestry["warnings"] == []


@pytest.mark.parametrize(("shift", "is_reliable"), [(0.2, True), (0.4, False)])
def test_a_relearned_source_is_reliable_unless_it_mixes_the_panels(tmp_path, shift, is_reliable):
    simulation = PulseSimulation(tmp_path)
    shifted = np.average(simulation.panels, axis=0, weights=[1 - shift, shift])
    simulation.sources[0] = simulate_drift(simulation.generator, shifted, 0.25)
    is_a = simulation.simulate_pulse(100, 12)
    run = simulation.infer_ancestry(is_a)
    assert run.ancestry["no_panel_share"] == pytest.approx(is_a.mean(), abs=0.03)
    assert run.ancestry["reliable"] == is_reliable
    assert [panel["proxy"] for panel in run.ancestry["panels"]] == [is_reliable, False]
    assert ("its tracts are valid" in run.stderr) == is_reliable
    fits = [row["fit"] for row in run.read_table("tracts.bed")]
    assert (fits.count("no_panel") < 0.01 * len(fits)) == is_reliable


def test_short_false_tracts_as_from_imputation_are_unreliable(tmp_path):
    simulation = PulseSimulation(tmp_path, markers_per_cm=50)
    is_imputed_from_a = simulation.simulate_pulse(50, 300, 0.6)
    run = simulation.infer_ancestry(simulation.simulate_pulse(50, 8, 0.75) & is_imputed_from_a)
    assert "without their IMP or TYPED flags" in run.stderr and not run.ancestry["reliable"]
    assert run.ancestry["dating"]["tract_generations"] > 30


def test_two_pulses_are_dated_separately(tmp_path):
    simulation = PulseSimulation(tmp_path)
    is_a = simulation.simulate_pulse(200, 56, 0.5) & simulation.simulate_pulse(200, 5, 0.7)
    dating = simulation.infer_ancestry(is_a).ancestry["dating"]
    assert dating["two_pulse_p"] < 0.01
    for pulse, generations in zip(dating["pulses"], (5, 60), strict=True):
        assert_interval_contains(pulse, generations, max_ratio=6)


def test_each_group_is_dated_and_parts_merge_only_with_the_same_groups(tmp_path):
    simulation = PulseSimulation(tmp_path)
    simulation.chromosomes[simulation.cm > LENGTH_CM / 2] = 2
    is_a = np.vstack([simulation.simulate_pulse(70, 6), simulation.simulate_pulse(70, 30)])
    labels = [f"S{index}\t{'recent' if index < 70 else 'old'}" for index in range(1, 140)]
    groups = write_lines(tmp_path / "groups.tsv", labels)
    options = {"generations": 15, "alpha": "0.4,0.6", "model": "uswitch"}
    run = simulation.infer_ancestry(is_a, groups=groups, **options)
    old, recent = run.ancestry["dating"]["groups"]
    assert [(g["name"], g["samples"]) for g in (old, recent)] == [("old", 70), ("recent", 69)]
    assert_interval_contains(old, 30, max_ratio=3)
    assert_interval_contains(recent, 6, max_ratio=3)
    assert (run.ancestry["generations"], run.ancestry["generations_lower"]) == (15, None)

    options |= simulation.inputs
    fit = run_switch(tmp_path / "fit", fit_only=True, **options).get_path("fit.json")
    first, second, ungrouped = (
        run_switch(tmp_path / f"part{index}", fit=fit, part=part, groups=path, **options)
        for index, (part, path) in enumerate([(1, groups), (2, groups), (2, None)])
    )
    merged = run_switch(tmp_path / "merged", fit=fit, merge=[second.prefix, first.prefix])
    assert merged.ancestry == run.ancestry
    for suffix in ("decay.tsv", "scan.tsv"):
        assert merged.get_path(suffix).read_text() == run.get_path(suffix).read_text()
    parts = [first.prefix, ungrouped.prefix]
    assert "--groups differ" in run_switch(tmp_path / "x", status=2, fit=fit, merge=parts).stderr

    part = json.loads(ungrouped.get_path("part.json").read_text())
    part["chromosomes"][0]["decay"][0]["by_segment"][0]["products"].pop()
    ungrouped.get_path("part.json").write_text(json.dumps(part))
    assert "lengths of its" in run_switch(tmp_path / "y", status=2, fit=fit, merge=parts).stderr


def test_short_scaffolds_have_no_date(tmp_path):
    simulation = PulseSimulation(tmp_path)
    simulation.chromosomes = np.ceil(simulation.cm / 4).astype(int)
    ancestry = simulation.infer_ancestry(simulation.simulate_pulse(20, 15)).ancestry
    assert (ancestry["generations"], ancestry["generations_lower"]) == (None, None)
    assert "too short" in ancestry["dating"]["withheld_reason"]


def test_unadmixed_samples_have_no_date(tmp_path):
    simulation = PulseSimulation(tmp_path)
    ancestry = simulation.infer_ancestry(simulation.simulate_pulse(40, 1, 0)).ancestry
    assert ancestry["generations"] is None
    assert "no decay" in ancestry["dating"]["withheld_reason"]
    assert ancestry["scan"] == {"threshold": None, "regions": []}


def test_one_sample_is_dated_by_its_tracts(tmp_path):
    simulation = PulseSimulation(tmp_path)
    ancestry = simulation.infer_ancestry(simulation.simulate_pulse(1, 24)).ancestry
    assert "too few samples" in ancestry["dating"]["withheld_reason"]
    assert_interval_contains(ancestry, 24, max_ratio=4)


def test_the_scan_locates_a_selected_locus(tmp_path):
    simulation = PulseSimulation(tmp_path)
    is_a = simulation.simulate_pulse(240, 12, 0.3)
    is_carrier = is_a[:, np.searchsorted(simulation.cm, 40)]
    run = simulation.infer_ancestry(np.vstack([is_a[is_carrier][:120], is_a[~is_carrier][:80]]))
    excess, deficit = run.ancestry["scan"]["regions"]
    assert (excess["ancestry"], deficit["ancestry"]) == ("A", "B")
    assert excess["start"] < 40e6 < excess["end"]
    assert excess["pos"] == pytest.approx(40e6, abs=2e6)
    assert excess["fraction"] == pytest.approx(0.6, abs=0.05)
    assert deficit["z"] == pytest.approx(-excess["z"])
    for row in read_parsed_table(run.get_path("scan.tsv")):
        assert row["significant"] == (not row["lower"] <= row["fraction"] <= row["upper"])
