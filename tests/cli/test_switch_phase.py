"""The corrected phase of imputiq-switch, and the outputs that pair alleles with ancestries."""

import random
import re

import numpy as np
import pytest

from tests.admixture import NO_PANELS, SPACING_BP, AdmixtureSimulation, run_switch, simulate_sources
from tests.cohorts import make_males_haploid
from tests.files import read_lines, write_lines
from tests.vcf import Row, Vcf

ALL_OUTPUTS = {"model": None, "posteriors": True, "write_phased": True, "write_dosages": True}


@pytest.fixture(scope="module")
def simulation(tmp_path_factory):
    return AdmixtureSimulation(tmp_path_factory.mktemp("phase"), "A=0.6,B=0.4")


@pytest.fixture(scope="module")
def cohort(simulation):
    return simulation.admixed


@pytest.fixture(scope="module")
def true_dosages(simulation, cohort):
    """Those of ancestry B, and -1 unless both the alleles and the ancestries differ."""
    alleles = read_alleles(cohort)
    ancestries = read_tract_ancestries(simulation.read_table("truth.tsv"), "population", cohort)
    is_scored = (alleles.sum(axis=2) == 1) & (ancestries.sum(axis=2) == 1)
    return np.where(is_scored, (alleles * ancestries).sum(axis=2), -1)


@pytest.fixture(scope="module")
def switched(cohort):
    """The cohort with a switch error at 2% of heterozygotes."""
    generator, swapped = random.Random(1), set()

    def inject_error(sample, call):
        if call[0] != call[2] and generator.random() < 0.02:
            swapped.symmetric_difference_update([sample])
        return call[::-1] if sample in swapped else call

    return cohort.map(lambda row: row.map_calls(inject_error))


@pytest.fixture(scope="module")
def switched_run(simulation, switched):
    prefix = simulation.prefix.with_name("switched")
    return simulation.infer_ancestry(prefix, genotypes=switched, **ALL_OUTPUTS)


def read_alleles(vcf):
    """By site, sample and haplotype."""
    text = "".join(call[:3] for row in vcf.rows for call in row.calls).encode()
    calls = np.frombuffer(text, np.uint8).reshape(len(vcf.rows), -1, 3)
    assert (calls[:, :, 1] == ord("|")).all()
    return (calls[:, :, ::2] == ord("1")).astype(int)


def read_tract_ancestries(tracts, column, vcf):
    positions = np.array([row.pos for row in vcf.rows])
    codes = np.zeros((len(positions), len(vcf.samples), 2), int)
    for tract in reversed(tracts):
        sites = slice(0, np.searchsorted(positions, int(tract["end"]), "right"))
        haplotype = vcf.samples.index(tract["sample"]), int(tract["haplotype"])
        codes[sites, *haplotype] = tract[column] == "B"
    return codes


def read_msp_ancestries(path, vcf):
    rows = [line.split("\t") for line in read_lines(path)[2:]]
    indices = np.searchsorted([int(row[2]) for row in rows], [r.pos for r in vcf.rows], "right")
    return np.array([row[6:] for row in rows], int)[indices].reshape(len(vcf.rows), -1, 2)


def compute_msp_dosages(run, suffix, vcf):
    return (read_alleles(vcf) * read_msp_ancestries(run.get_path(suffix), vcf)).sum(axis=2)


def split_flare_calls(run):
    """The two alleles and two ancestries, split on "|" and ":" as Tractor does."""
    rows = Vcf.read(run.get_path("anc.vcf.gz")).rows
    return np.array([[re.split("[|:]", call)[:4] for call in row.calls] for row in rows])


def compute_flare_dosages(run):
    is_one = split_flare_calls(run) == "1"
    return (is_one[:, :, :2] & is_one[:, :, 2:]).sum(axis=2)


def read_dosage_table(run, name):
    return np.array(
        [line.split("\t")[5:] for line in read_lines(run.get_path(f"{name}.txt.gz"))[1:]]
    )


def measure_accuracy(dosages, true_dosages):
    return (dosages.astype(int) == true_dosages)[true_dosages >= 0].mean()


@pytest.mark.parametrize("model", ["haplotype", "uswitch"])
def test_switch_errors_do_not_split_tracts(simulation, switched, tmp_path, model):
    run = simulation.infer_ancestry(tmp_path / "out", genotypes=switched, model=model)
    true_count = len(simulation.read_table("truth.tsv"))
    tracts = run.read_table("tracts.bed")
    assert len(tracts) == pytest.approx(true_count, rel=0.25)
    breakpoints = [r for r in run.read_table("recombinations.tsv") if r["kind"] == "breakpoint"]
    assert len(breakpoints) == len(tracts) - 2 * len(switched.samples)
    assert not run.get_path("phased.vcf.gz").exists()


def test_the_phased_vcf_tracts_and_dosages_agree(switched_run, switched, true_dosages):
    phased = Vcf.read(switched_run.get_path("phased.vcf.gz"))
    alleles = read_alleles(phased)
    assert (alleles.sum(axis=2) == read_alleles(switched).sum(axis=2)).all()
    ancestries = read_tract_ancestries(switched_run.read_table("tracts.bed"), "ancestry", phased)
    assert (
        ancestries == read_msp_ancestries(switched_run.get_path("phased.msp.tsv"), phased)
    ).all()
    for code in (0, 1):
        dosages = read_dosage_table(switched_run, f"anc{code}.dosage").astype(int)
        assert (dosages == (alleles * (ancestries == code)).sum(axis=2)).all()
        counts = read_dosage_table(switched_run, f"anc{code}.hapcount").astype(int)
        assert (counts == (ancestries == code).sum(axis=2)).all()
    assert measure_accuracy(dosages, true_dosages) > 0.97
    header = read_lines(switched_run.get_path("anc1.dosage.txt.gz"))[0].split("\t")
    assert header == ["CHROM", "POS", "ID", "REF", "ALT", *switched.samples]


def test_the_output_options_change_no_other_result(simulation, switched, switched_run, tmp_path):
    run = simulation.infer_ancestry(tmp_path / "out", genotypes=switched, model=None)
    for suffix in ("msp.tsv", "tracts.bed", "recombinations.tsv"):
        assert read_lines(run.get_path(suffix)) == read_lines(switched_run.get_path(suffix))


@pytest.mark.parametrize("options", [{}, {"ignore_phase": True}, {"model": "lamp"}], ids=str)
def test_the_msp_and_ancestry_vcf_follow_phased_input(
    simulation, switched, true_dosages, tmp_path, options
):
    options = {"model": None, "posteriors": True} | options
    run = simulation.infer_ancestry(tmp_path / "out", genotypes=switched, **options)
    dosages = compute_msp_dosages(run, "msp.tsv", switched)
    assert measure_accuracy(dosages, true_dosages) > 0.9
    assert (compute_flare_dosages(run) == dosages).all()
    for row in Vcf.read(run.get_path("anc.vcf.gz")).rows[::20]:
        for _, first, second, *posteriors in (call.split(":") for call in row.calls):
            if posteriors and first != second:
                assert float(posteriors[0].split(",")[int(first)]) >= 0.25


@pytest.mark.parametrize(("has_panels", "min_accuracy"), [(True, 0.97), (False, 0.85)])
def test_unphased_input_gets_a_vcf_that_orders_the_msp(
    simulation, cohort, true_dosages, tmp_path, has_panels, min_accuracy
):
    # The sources have no LD, so only a panel with the cohort's founders has matching haplotypes.
    labels = simulation.prefix.with_name("labels.tsv")
    founders = {"reference": simulate_sources(), "populations": labels, "panels": "A,B"}
    options = founders | {"model": None} if has_panels else NO_PANELS
    unphased = cohort.map(Row.erase_phase)
    run = simulation.infer_ancestry(
        tmp_path / "out", genotypes=unphased, posteriors=True, **options
    )
    phased = Vcf.read(run.get_path("phased.vcf.gz"))
    assert phased.map(Row.erase_phase) == unphased
    dosages = compute_msp_dosages(run, "msp.tsv", phased)
    assert measure_accuracy(dosages, true_dosages) > min_accuracy
    assert (compute_flare_dosages(run) == dosages).all()
    assert read_lines(run.get_path("phased.msp.tsv")) == run.msp
    assert simulation.evaluate_calls(run.get_path("anc.vcf.gz")) == simulation.evaluate_calls(run)


def test_unphased_sites_outside_the_panel_are_assigned(simulation, cohort, true_dosages, tmp_path):
    run = simulation.infer_ancestry(
        tmp_path / "out",
        genotypes=cohort.map(Row.erase_phase),
        reference=simulation.panel.filter(lambda row: row.pos // SPACING_BP % 3 != 0),
        model=None,
        write_dosages=True,
    )
    assert measure_accuracy(read_dosage_table(run, "anc1.dosage")[2::3], true_dosages[2::3]) > 0.85


def test_two_unphased_alt_alleles_go_on_different_haplotypes(simulation, cohort, tmp_path):
    unphased = cohort.map(Row.erase_phase)
    rows = [*unphased.rows]
    rows[701] = rows[701].replace(alt="G,C", calls=("1/2",) * len(cohort.samples))
    run = simulation.infer_ancestry(tmp_path / "out", genotypes=Vcf(cohort.samples, rows))
    phased = Vcf.read(run.get_path("phased.vcf.gz")).filter(lambda row: row.pos == rows[701].pos)
    assert (read_alleles(phased).sum(axis=0) == 1).all()


def test_haploid_missing_and_stray_unphased_calls_have_a_diploid_layout(
    simulation, cohort, tmp_path
):
    males = make_males_haploid(cohort, 20_000_000, 45_000_000)
    rows = [*males.rows]
    rows[800] = rows[800].replace(calls=("./.", ".", "0/1", "1", *rows[800].calls[4:]))
    run = simulation.infer_ancestry(
        tmp_path / "out",
        genotypes=Vcf(males.samples, rows),
        reference=simulation.panel.rename_chromosome("X"),
        **ALL_OUTPUTS,
    )
    missing, missing_male, heterozygote, male = split_flare_calls(run)[800, :4].tolist()
    assert (missing[:2], missing_male[:2], sorted(heterozygote[:2])) == ([*".."], [*".."], [*"01"])
    assert (male[0], male[1], male[3]) == ("1", ".", ".")
    assert Vcf.read(run.get_path("phased.vcf.gz")).rows[800].calls[1:4:2] == (".|.", "1|1")
    counts = sum(read_dosage_table(run, f"anc{code}.hapcount").astype(int) for code in "01")
    assert (counts[800, :4].tolist(), counts[10, :4].tolist()) == ([2, 1, 2, 1], [2, 2, 2, 2])
    assert read_dosage_table(run, f"anc{missing[2]}.dosage")[800, 0] == "NA"
    assert read_dosage_table(run, f"anc{male[2]}.dosage")[800, 3] == "1"


def test_cohort_frequencies_count_the_cohort_alone(simulation, cohort, switched_run):
    alleles = read_alleles(cohort)
    ancestries = read_tract_ancestries(simulation.read_table("truth.tsv"), "population", cohort)
    rows = switched_run.read_table("cohort_frequencies.tsv.gz")

    def read_column(name):
        return np.array([float(row[name]) for row in rows])

    assert (read_column("haplotype_count_A") + read_column("haplotype_count_B") == 140).all()
    alt_counts = read_column("alt_count_A") + read_column("alt_count_B")
    assert alt_counts == pytest.approx(alleles.sum(axis=(1, 2)), abs=0.02)
    expected = (alleles * ancestries).sum(axis=(1, 2)) / ancestries.sum(axis=(1, 2))
    assert np.abs(read_column("frequency_B") - expected).mean() < 0.03


@pytest.mark.parametrize("model", ["haplotype", "uswitch"])
def test_breakpoint_intervals_hold_the_crossovers(simulation, switched, tmp_path, model):
    run = simulation.infer_ancestry(tmp_path / "out", genotypes=switched, model=model)
    truth = {(row["sample"], int(row["start"])) for row in simulation.read_table("truth.tsv")}
    is_covered, widths = [], []
    for row in run.read_table("recombinations.tsv"):
        if row["kind"] != "breakpoint":
            continue
        first, last = int(row["interval_start"]), int(row["interval_end"])
        assert first <= int(row["start"]) < int(row["end"]) <= last
        is_covered.append(any(name == row["sample"] and first < p <= last for name, p in truth))
        widths.append(last - first)
    assert np.mean(is_covered) > 0.9
    assert np.median(widths) < 2_000_000


def test_the_recombination_map_finds_a_hotspot_that_the_input_map_lacks(tmp_path):
    points = ["1 1 0", "30000000 1 20", "35000000 1 45", "60000000 1 60"]
    hotspot_map = write_lines(tmp_path / "map", ["pos chr cM", *points])
    simulation = AdmixtureSimulation(tmp_path, "A=0.5,B=0.5", map=hotspot_map)
    run = simulation.infer_ancestry(tmp_path / "out", model=None, map_bin_kb=5000)
    bins = {int(row["start"]): row for row in run.read_table("recombination_map.tsv")}
    hotspot = bins.pop(30_000_000)
    assert float(hotspot["rate"]) == pytest.approx(5, rel=0.3)
    assert all(float(row["upper"]) < float(hotspot["lower"]) for row in bins.values())
    assert float(bins[55_000_000]["cm"]) == pytest.approx(60, abs=0.1)
    assert {row["input_rate"] for row in bins.values()} == {"1"}
    count = sum(float(row["breakpoints"]) for row in [hotspot, *bins.values()])
    assert count == pytest.approx(len(run.read_table("recombinations.tsv")), abs=0.01)


def test_only_unphased_chromosomes_are_written_and_their_parts_merge(tmp_path):
    simulation = AdmixtureSimulation(tmp_path, "A=0.5,B=0.5", ("1", "2"), people=20)
    genotypes = simulation.admixed.map(lambda row: row.erase_phase() if row.chrom == "2" else row)
    options = {"genotypes": genotypes, "write_dosages": True}
    single_run = simulation.infer_ancestry(tmp_path / "single", **options)
    assert {row.chrom for row in Vcf.read(single_run.get_path("phased.vcf.gz")).rows} == {"2"}
    fit = simulation.infer_ancestry(tmp_path / "fit", fit_only=True, **options).get_path("fit.json")
    parts = [
        simulation.infer_ancestry(tmp_path / f"p{n}", fit=fit, part=n, threads=3, **options).prefix
        for n in (1, 2)
    ]
    merged = run_switch(tmp_path / "merged", fit=fit, merge=parts)
    for suffix in (
        *["phased.vcf.gz", "phased.msp.tsv", "anc0.dosage.txt.gz", "anc1.hapcount.txt.gz"],
        *["recombination_map.tsv", "cohort_frequencies.tsv.gz"],
    ):
        assert read_lines(merged.get_path(suffix)) == read_lines(single_run.get_path(suffix))
