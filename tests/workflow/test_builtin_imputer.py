"""--imputers builtin alone, in every design, after a dry run."""

import re
from collections import Counter

import pytest

from tests.cohorts import EXAMPLE, is_on_omni, make_males_haploid, split_into_scaffolds
from tests.files import read_json, read_table, write_lines
from tests.stages import run_tool
from tests.vcf import Row
from tests.workflow.pipeline import COHORT, PANEL, TYPED, PipelineRun, write_samplesheet

PAR_END = 1_060_000
OPTIONS = {
    "input": "sheet.csv",
    "imputers": "builtin",
    "phase_panel": True,
    "folds": 2,
    "rounds": 2,
    "variant_sets": "gene=gene.bed,the score=x.tsv",
}
SAMPLES = PANEL.select_samples(range(30))
GENOME = SAMPLES.rename_chromosome("X") + split_into_scaffolds(SAMPLES)


@pytest.fixture(scope="module")
def dry_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("builtin")
    TYPED.write(directory / "typed.vcf")
    PANEL.write(directory / "phased.vcf")
    PANEL.map(Row.erase_phase).write(directory / "unphased.vcf")
    make_males_haploid(COHORT, PAR_END, 10**9).write(directory / "x.vcf")
    make_males_haploid(PANEL, PAR_END, 10**9).map(Row.erase_phase).write(directory / "x_panel.vcf")
    write_lines(directory / "x.tsv", [f"X\t{row.pos}" for row in TYPED.rows])
    write_lines(directory / "gene.bed", [f"{chrom}\t0\t{PAR_END}" for chrom in ("20", "X")])

    GENOME.filter(lambda row: row.chrom == "X").write(directory / "genome_x.vcf")
    GENOME.filter(lambda row: row.chrom != "X").write(directory / "genome_scaffolds.vcf")
    typed_rows = GENOME.filter(is_on_omni).rows
    write_lines(directory / "scaffolds.tsv", [f"{row.chrom}\t{row.pos}" for row in typed_rows])

    omni = {"array": EXAMPLE / "omni.bim", "map": EXAMPLE / "chr20.gmap.gz"}
    experiments = {
        "x": {"genotypes": "x.vcf", "panel": "x_panel.vcf", "array": "x.tsv"},
        "folds": omni | {"genotypes": "phased.vcf", "design": "folds"},
        "loo": {"genotypes": "genome_*.vcf", "array": "scaffolds.tsv,x.tsv"},
        "self": omni | {"genotypes": "phased.vcf", "design": "self"},
        "holdout": {"genotypes": "typed.vcf", "panel": "unphased.vcf"},
    }
    write_samplesheet(directory / "sheet.csv", experiments)
    run = PipelineRun(directory, dry_run=True, **OPTIONS)
    assert [path for path in directory.glob("results/**/*") if path.is_file()] == []
    return run


@pytest.fixture(scope="module")
def run(dry_run):
    return PipelineRun(dry_run.directory, "-resume", **OPTIONS)


def test_a_dry_run_predicts_the_tasks_and_its_own_are_reused(dry_run, run):
    predicted = {
        name: int(count) for name, count in re.findall(r"^([A-Z_]+) +(\d+) ", dry_run.log, re.M)
    }
    actual = Counter(task.name.split()[0] for task in run.tasks)
    assert predicted | {"CHECK_PROGRAMS": 1} == actual
    prepared = {name for name in dry_run.list_tasks() if not name.startswith("ESTIMATE_COSTS")}
    assert prepared == set(run.list_tasks("CACHED"))
    assert not any("chunk" in name for name in prepared)


def test_the_imputability_table_has_each_array(run):
    path = run.results / "imputability/loo/builtin/loo.builtin.imputability.vcf.gz"
    records = run_tool(
        "bcftools", "query", "-r", "scaffold_a", "-f", "%TYPED_scaffolds %ABSENT_x\n", path
    )
    assert set(records.splitlines()) == {"1 1", ". 1"}


def test_an_unphased_panel_imputes_x_with_haploid_males(run):
    tables = run.get_tables("x", "builtin", "x")
    alleles = {(int(row["pos"]) < PAR_END, row["allele_count"]) for row in tables.variants}
    assert alleles == {(True, "32"), (False, "24")}
    assert tables.compute_mean("iqs") > 0.7


def test_folds_are_imputed_and_scored_in_one_task(run):
    tables = run.get_tables("folds", "builtin")
    assert len(tables.variants) == len(PANEL.rows) - len(TYPED.rows)
    assert {row["n"] for row in tables.variants} == {"80"}
    assert tables.compute_mean("iqs") > 0.7
    assert sorted(name for name in run.list_tasks() if "(folds.chunk" in name) == [
        "CHUNK_LD (folds.chunk0001)",
        "EVALUATE (folds.chunk0001)",
    ]


def test_leave_one_out_is_the_default_and_batches_scaffolds_and_arrays(run):
    assert sorted(name for name in run.list_tasks() if name.startswith("EVALUATE (loo.")) == [
        "EVALUATE (loo.batch0001)",
        "EVALUATE (loo.chunk0022)",
    ]
    for array, chromosomes in [("scaffolds", {"X", "scaffold_a"}), ("x", {"X"})]:
        tables = run.get_tables("loo", "builtin", array)
        assert tables.description["design"] == "loo" and tables.description["folds"] > 25
        assert {row["chrom"] for row in tables.variants} == chromosomes
        rows = tables.variants + tables.get_excluded("typed") + tables.get_excluded("not_imputed")
        assert len(rows) == len(GENOME.rows)
        assert tables.compute_mean("iqs") > 0.6


def test_no_task_has_the_genotypes_of_both_files(run):
    staged = {
        task.name: {path.resolve() for path in task.directory.glob("*/*") if path.is_symlink()}
        for task in run.tasks
        if "(loo" in task.name
    }
    file_counts = {
        name: sum(bool(re.search(r"genome_.*\.vcf$|cohort\.vcf\.gz$", path.name)) for path in paths)
        for name, paths in staged.items()
    }
    readers = {name.split()[0] for name, count in file_counts.items() if count}
    assert readers == {"INDEX_GENOTYPES", "SCAN_PART", "WRITE_PART", "CHUNK_LD", "EVALUATE"}
    assert max(file_counts.values()) == 1
    ld_rows = read_table(run.get_tables("loo", "builtin", "scaffolds").get_path("ld.tsv.gz"))
    assert len(ld_rows) == len(GENOME.rows) - len(GENOME.filter(is_on_omni).rows)


def test_the_self_design_inflates_singleton_accuracy(run):
    singletons = {"above_maf": 0, "up_to_maf": 0.007}
    assert run.get_tables("folds", "builtin").compute_mean("iqs", **singletons) < 0.02
    assert run.get_tables("self", "builtin").compute_mean("iqs", **singletons) > 0.1


def test_holdout_scores_each_typed_site_once(run):
    tables = run.get_tables("holdout", "builtin", "typed")
    assert [int(row["pos"]) for row in tables.variants] == [row.pos for row in TYPED.rows]
    assert 0.6 < tables.compute_mean("iqs") < 0.97


def test_holdout_reports_the_imputers_score_at_untyped_sites(run):
    path = run.results / "untyped/holdout/typed/builtin/holdout.typed.builtin.untyped"
    positions = {int(row["pos"]) for row in read_table(f"{path}.variants.tsv.gz")}
    assert len(positions) > len(TYPED.rows)
    assert positions.isdisjoint(row.pos for row in TYPED.rows)
    findings = read_json(run.results / "report.summary.json")["findings"]
    (finding,) = [finding for finding in findings if finding["kind"] == "imputer_scores"]
    assert "from the full array" in finding["details"][0]


def test_a_small_cohort_takes_its_maf_from_the_panel(run):
    for experiment, array, source in [("x", "x", "frequencies"), ("folds", "omni", "truth")]:
        tables = run.get_tables(experiment, "builtin", array)
        assert read_json(tables.get_path("summary.json"))["aggregate_maf_source"] == source
        rows = read_table(tables.get_path("aggregate.tsv"))
        assert ("gene", "0.01") in {(row["variant_set"], row["upper"]) for row in rows}


def test_the_description_and_the_report_name_only_the_programs_that_ran(run):
    description = run.get_tables("folds", "builtin").description
    assert description["panel_phaser"] == "builtin"
    assert "beagle" not in description["versions"]
    assert [command.split()[0] for command in description["commands"]] == ["imputiq-evaluate"]
    page = (run.results / "report.html").read_text()
    assert "phased with imputiq-impute" in page and "Browning" not in page
