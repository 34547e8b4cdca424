"""Every stage applies the same rules of strand and ploidy."""

import pytest

from tests.admixture import MARKER_COUNT, SPACING_BP, AdmixtureSimulation, AncestryRun
from tests.cohorts import make_males_haploid, recode_as_diploid
from tests.files import write_lines
from tests.stages import PrepareRun
from tests.vcf import format_record, write_vcf

LAST_POS = MARKER_COUNT * SPACING_BP


@pytest.fixture(scope="module")
def simulation(tmp_path_factory):
    return AdmixtureSimulation(tmp_path_factory.mktemp("harmonization"), "A=0.6,B=0.4", people=30)


def run_stages(simulation, directory, cohort, panel, **options):
    prepare_run = PrepareRun(
        "study", directory / "study", genotypes=cohort, panel=panel, design="panel", **options
    )
    switch_run = simulation.infer_ancestry(
        directory / "calls", genotypes=cohort, reference=panel, **options
    )
    return prepare_run, switch_run


def invert_ambiguous_snps(vcf, step):
    """Puts every `step`th A/T SNP on the opposite strand, with REF as before."""
    positions = set([row.pos for row in vcf.rows if row.is_ambiguous][::step])
    return vcf.map(lambda row: row.flip_strand().swap_alleles() if row.pos in positions else row)


@pytest.mark.parametrize(
    ("step", "options", "excluded_count"),
    [(None, {}, 0), (1, {}, 150), (2, {}, 150), (2, {"trust_strand": True}, 0)],
)
def test_inverted_ambiguous_snps_are_excluded(simulation, tmp_path, step, options, excluded_count):
    cohort = invert_ambiguous_snps(simulation.admixed, step) if step else simulation.admixed
    prepare_run, switch_run = run_stages(simulation, tmp_path, cohort, simulation.panel, **options)
    assert prepare_run.get_counts("cohort_sites").get("strand_ambiguous", 0) == excluded_count
    assert switch_run.summary["counts"]["sites"].get("strand_ambiguous", 0) == excluded_count
    for run in (prepare_run, switch_run):
        assert ("have inverted alleles" in run.stderr) == (excluded_count > 0)


def test_a_frequency_table_shows_inverted_ambiguous_snps(simulation, tmp_path):
    table = simulation.infer_ancestry(tmp_path / "panels").get_path("frequencies.tsv.gz")
    sources = {"reference": None, "populations": None, "frequencies": table}
    run = simulation.infer_ancestry(
        tmp_path / "out", genotypes=invert_ambiguous_snps(simulation.admixed, 2), **sources
    )
    assert run.summary["counts"]["sites"]["strand_ambiguous"] == 150


def find_haploid_samples(prepare_run, switch_run):
    """The samples with one copy at the middle of the chromosome, by each stage."""
    cohort = prepare_run.read_vcf("cohort")
    row = cohort.rows[MARKER_COUNT // 2]
    diploid = {
        tract["sample"]
        for tract in switch_run.read_table("tracts.bed")
        if tract["haplotype"] == "1" and int(tract["start"]) < row.pos <= int(tract["end"])
    }
    return (
        [sample for sample, call in zip(cohort.samples, row.calls) if len(call) == 1],
        [sample for sample in cohort.samples if sample not in diploid],
    )


@pytest.mark.parametrize(
    ("chrom", "coding", "is_detected"),
    [
        ("Z", "short haploid run", True),
        ("scaffold7", "haploid", True),
        ("X", "diploid", True),
        ("Z", "diploid", True),
        ("23", "diploid", True),
        ("7", "diploid", False),
    ],
)
def test_stages_find_the_same_haploid_samples(simulation, tmp_path, chrom, coding, is_detected):
    interval = (20_000_000, 45_000_000) if coding == "short haploid run" else (2_000_000, LAST_POS)
    cohort = make_males_haploid(simulation.admixed, *interval).rename_chromosome(chrom)
    if coding == "diploid":
        cohort = recode_as_diploid(cohort)
    expected = cohort.samples[1::2] if is_detected else []
    runs = run_stages(simulation, tmp_path, cohort, simulation.panel.rename_chromosome(chrom))
    assert find_haploid_samples(*runs) == (expected, expected)


@pytest.mark.parametrize(("chrom", "sexes"), [("X", "FM"), ("Z", "MF"), ("scaffold7", "MF")])
def test_stages_apply_sexes_and_non_par_alike(simulation, tmp_path, chrom, sexes):
    # Too short a run to be found from homozygosity alone.
    cohort = recode_as_diploid(
        make_males_haploid(simulation.admixed, 27_000_000, 33_000_000)
    ).rename_chromosome(chrom)
    rows = [f"{name}\tP\t{sexes[index % 2]}" for index, name in enumerate(cohort.samples)]
    options = {
        "sexes": write_lines(tmp_path / "sexes.tsv", ["sample\tpop\treported", *rows]),
        "sexes_column": "reported",
        "non_par": f"{chrom}:27000000-33000000",
    }
    runs = run_stages(
        simulation, tmp_path, cohort, simulation.panel.rename_chromosome(chrom), **options
    )
    assert find_haploid_samples(*runs) == (cohort.samples[1::2], cohort.samples[1::2])


@pytest.mark.parametrize(("chrom", "allele_count"), [("X", 45), ("Z", 45), ("23", 45), ("7", 60)])
def test_score_finds_the_same_haploid_samples(simulation, tmp_path, chrom, allele_count):
    haploid = make_males_haploid(simulation.admixed, 1, LAST_POS).rename_chromosome(chrom)
    truth = recode_as_diploid(haploid)

    def estimate_dosage(row):
        dosages = [0.2 + 0.8 * call.count("1") for call in row.calls]
        return format_record(
            row.pos, [f"{d:.1f}" for d in dosages], row.ref, row.alt, chrom, format="DS"
        )

    imputed = write_vcf(tmp_path / "imputed.vcf", map(estimate_dosage, truth.rows), truth.samples)
    run = AncestryRun("score", tmp_path / "out", truth=truth, imputed=imputed)
    calls = (haploid if allele_count == 45 else truth).rows
    alt_counts = ["".join(row.calls).count("1") for row in calls]
    assert [float(row["maf"]) for row in run.read_table("variants.tsv.gz")] == pytest.approx(
        [min(count, allele_count - count) / allele_count for count in alt_counts], abs=1e-4
    )


def test_a_haploid_heterozygote_leaves_a_phased_panel_complete(simulation, tmp_path):
    cohort = recode_as_diploid(make_males_haploid(simulation.admixed, 1, LAST_POS))
    heterozygous_row = cohort.rows[700]
    cohort = cohort.map(
        lambda r: r.map_calls(lambda i, c: "1|0" if r is heterozygous_row and i == 1 else c)
    )
    options = {"design": "self", "keep_phase": True, "chunk_size": LAST_POS}
    run = PrepareRun("study", tmp_path / "study", genotypes=cohort, **options)
    assert run.read_vcf("cohort").rows[700].calls[1] == "."
    assert run.read_vcf("chunk0001.panel").rows[700].calls[1] == "1"


def test_switch_reads_the_named_population_column(simulation, tmp_path):
    rows = [f"{name}\t{name}_village\t{name[0]}" for name in simulation.panel.samples]
    labels = write_lines(tmp_path / "labels.tsv", ["sample\tpop\tsuper_pop", *rows])
    run = simulation.infer_ancestry(
        tmp_path / "out", populations=labels, populations_column="super_pop"
    )
    assert run.ancestry["names"] == ["A", "B"]


def test_prepare_balances_folds_over_the_named_group_column(simulation, tmp_path):
    samples = simulation.admixed.samples
    rows = [f"{name}\tP\t{index % 6}" for index, name in enumerate(samples)]
    groups = write_lines(tmp_path / "groups.tsv", ["sample\tpop\tbatch", *rows])
    options = {"design": "folds", "groups": groups, "groups_column": "batch"}
    cohort = simulation.panel.select_samples(range(30), samples)
    run = PrepareRun("study", tmp_path / "study", genotypes=cohort, **options)
    for fold in run.plan["folds"]:
        assert sorted(member % 6 for member in fold["members"]) == list(range(6))
