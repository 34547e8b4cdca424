"""imputiq-prepare rounds, targets and beagle3."""

import pytest

from tests.cohorts import is_on_omni, load_example, make_males_haploid
from tests.files import read_lines
from tests.stages import PrepareRun
from tests.vcf import Row, Vcf

COHORT = load_example("cohort", 6, 1_300_000)
PANEL = load_example("panel", 10, 1_300_000)
TYPED = COHORT.filter(is_on_omni).map(Row.erase_phase)


@pytest.fixture
def run_targets(tmp_path):
    def run(typed, status=0, **options):
        options = {"genotypes": COHORT, "panel": PANEL, "design": "panel"} | options
        PrepareRun("study", tmp_path / "s", **options)
        return PrepareRun("targets", tmp_path / "t", typed=typed, study="s", status=status)

    return run


def test_each_fold_gets_its_own_samples_without_phase(run_targets):
    phased = PANEL.filter(is_on_omni)
    run = run_targets(phased, genotypes=PANEL, panel=None, design="folds", folds=3)
    fold_targets = [run.read_planned_vcf(part["target"]) for part in run.plan["chunks"][0]["parts"]]
    assert sorted(name for target in fold_targets for name in target.samples) == sorted(
        PANEL.samples
    )
    for target in fold_targets:
        indices = [PANEL.samples.index(name) for name in target.samples]
        assert target == phased.select_samples(indices).map(Row.erase_phase)


def test_a_typed_site_that_the_panel_lacks_is_counted_and_not_sent(run_targets):
    absent = TYPED.rows[3].key
    run = run_targets(TYPED, panel=PANEL.filter(lambda row: row.key != absent))
    (chunk,) = run.plan["chunks"]
    assert run.read_planned_vcf(chunk["parts"][0]["target"]) == TYPED.filter(
        lambda r: r.key != absent
    )
    assert run.read_planned_vcf(chunk["typed"][0]) == TYPED
    assert run.get_counts("typed_sites") == {"in_panel": len(TYPED.rows) - 1, "not_in_panel": 1}


def test_targets_have_the_typed_sites_of_their_buffers(run_targets):
    run = run_targets(TYPED, chunk_size=100_000, buffer=30_000)
    assert len(run.plan["chunks"]) == 3
    for chunk in run.plan["chunks"]:
        first, last = chunk["first"] - 30_000, chunk["last"] + 30_000
        target = run.read_planned_vcf(chunk["parts"][0]["target"])
        assert target.rows == [row for row in TYPED.rows if first <= row.pos <= last]


def test_a_chunk_with_too_few_typed_sites_is_skipped_and_listed(run_targets):
    typed = TYPED.filter(lambda row: row.pos < 1_190_000 or row == TYPED.rows[-1])
    run = run_targets(typed, chunk_size=100_000, buffer=0)
    last = run.plan["chunks"][-1]
    assert [len(chunk["parts"]) for chunk in run.plan["chunks"]] == [1, 1, 0]
    sites = sum(row.pos >= last["first"] for row in COHORT.rows)
    assert run.summary["skipped_chunks"] == [
        {"region": last["region"], "sites": sites, "typed_sites": 1}
    ]


def test_too_few_typed_sites_anywhere_is_rejected(run_targets):
    run = run_targets(Vcf(TYPED.samples, TYPED.rows[:2]), status=2)
    assert "no chunk has 5 typed sites" in run.stderr


def test_a_missing_call_keeps_the_ploidy_of_the_sample(run_targets):
    def set_calls_missing(row):
        return row.map_calls(lambda index, call: "." if index < 2 and row.pos % 2 else call)

    cohort = make_males_haploid(COHORT, 0, 10**9).map(set_calls_missing)
    run = run_targets(
        cohort.filter(is_on_omni), genotypes=cohort, panel=make_males_haploid(PANEL, 0, 10**9)
    )
    rows = run.read_planned_vcf(run.plan["chunks"][0]["parts"][0]["target"]).rows
    assert {row.calls[:2] for row in rows if row.pos % 2} == {("./.", ".")}


def test_each_site_is_masked_in_one_round_without_adjacent_sites(tmp_path):
    typed = PANEL.filter(is_on_omni)
    run = PrepareRun("rounds", tmp_path / "h", typed=typed, rounds=4)
    for round_index in range(4):
        retained = [
            row.erase_phase() for index, row in enumerate(typed.rows) if index % 4 != round_index
        ]
        assert run.read_vcf(f"round_0{round_index + 1}").rows == retained
    assert sum(run.get_counts("sites").values()) == len(typed.rows)


def test_uploads_are_the_rounds_by_chromosome(tmp_path):
    run = PrepareRun(
        "rounds", tmp_path / "h", typed=TYPED + TYPED.rename_chromosome("21"), rounds=2, upload=True
    )
    parts = [run.read_vcf(f"upload.round_02.chr{chrom}") for chrom in (20, 21)]
    assert parts[0] + parts[1] == run.read_vcf("round_02")
    assert {row.chrom for row in parts[1].rows} == {"21"}


def test_beagle3_files_have_one_line_per_marker_and_two_alleles_per_sample(tmp_path):
    rows = [
        Row("X", 5, "rs1", "A", "G", ("1|0", "1", "./.")),
        Row("X", 5, "rs1", "AT", "A", ("0|1", "0", "1|1")),
    ]
    run = PrepareRun("beagle3", tmp_path / "b", genotypes=Vcf(["a", "b", "c"], rows))
    assert read_lines(run.get_path("bgl")) == ["M X:5:A:G G A G G ? ?", "M X:5:AT:A AT A AT AT A A"]
    assert read_lines(run.get_path("markers")) == ["X:5:A:G 5 A G", "X:5:AT:A 5 AT A"]
