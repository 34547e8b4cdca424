"""imputiq-prepare study: overlap with the panel, relatives and folds."""

import random
from collections import Counter

import pytest

from tests.cohorts import is_on_omni, load_example, simulate_pedigree
from tests.files import read_lines, read_table, write_lines
from tests.stages import PrepareRun
from tests.vcf import Row

COHORT = load_example("cohort", 30).filter(is_on_omni)
PANEL = load_example("panel", 60).filter(is_on_omni)


@pytest.fixture
def run_study(tmp_path):
    return lambda **options: PrepareRun("study", tmp_path / "s", **options)


def read_sample_table(run, source):
    rows = read_table(run.get_path("people.tsv"))
    return {row["sample"]: row for row in rows if row["source"] == source}


def read_folds(run):
    return {name: row["fold"] for name, row in read_sample_table(run, "cohort").items()}


def test_unrelated_samples_stay_in_the_panel(run_study):
    run = run_study(genotypes=COHORT, panel=PANEL, design="panel")
    assert run.get_counts("panel_samples") == {"used": 60}
    assert run.summary["warnings"] == []


def test_overlap_is_found_by_name_and_by_genotype(run_study):
    generator = random.Random(1)

    def miscall(_, call):
        return generator.choices([call, "0/1", "./."], [0.95, 0.02, 0.03])[0]

    leaked = PANEL.select_samples([3, 7], ["renamed", PANEL.samples[7]])
    cohort = COHORT.join_samples(leaked.map(lambda row: row.map_calls(miscall).erase_phase()))
    cohort = cohort.map(Row.swap_alleles)
    run = run_study(genotypes=cohort, panel=PANEL, design="panel")

    assert run.summary["removed_from_panel"] == [PANEL.samples[3], PANEL.samples[7]]
    assert run.get_counts("panel_samples") == {
        "used": 58,
        "in_study_by_name": 1,
        "in_study_by_genotype": 1,
    }
    assert read_sample_table(run, "panel")[PANEL.samples[3]]["same_as"] == "renamed"
    retained = PANEL.select_samples([index for index in range(60) if index not in (3, 7)])
    assert run.read_vcf("chunk0001.panel").rows == retained.rows


def test_inbred_lines_are_recognised_without_heterozygotes(run_study):
    lines = PANEL.map(lambda row: row.map_calls(lambda _, call: f"{call[0]}|{call[0]}"))
    run = run_study(genotypes=lines.select_samples([5], ["renamed"]), panel=lines, design="panel")
    assert run.summary["removed_from_panel"] == [PANEL.samples[5]]


def test_only_selected_samples_are_removed_from_the_panel(run_study, tmp_path):
    sample_list = write_lines(
        tmp_path / "chosen.csv", ["\ufeffSample\r", *PANEL.samples[:4], "typo"]
    )
    run = run_study(genotypes=PANEL, panel=PANEL, design="panel", samples=sample_list)
    assert run.get_counts("cohort_samples") == {"used": 4, "not_selected": 56}
    assert run.summary["panel_samples"] == 56
    assert "'typo'" in run.stderr


def test_a_panel_of_the_study_itself_is_rejected(run_study):
    run = run_study(genotypes=PANEL, panel=PANEL, design="panel", status=2)
    assert "every panel sample is also in the study" in run.stderr
    assert run.get_counts("panel_samples") == {"in_study_by_name": 60}


def test_chance_matches_in_a_narrow_region_do_not_empty_the_panel(run_study):
    cohort, panel = (vcf.filter(lambda row: row.pos < 1_030_000) for vcf in (COHORT, PANEL))
    run = run_study(genotypes=cohort.select_samples([0, 1, 2]), panel=panel, design="panel")
    assert "too narrow" in run.stderr
    assert run.summary["panel_samples"] >= 57


def test_a_low_call_rate_is_reported_and_dropped_on_request(run_study):
    low_call_rate = COHORT.map(
        lambda r: r.map_calls(lambda i, c: "." if i == 2 and r.pos % 2 else c)
    )
    name = COHORT.samples[2]
    default_run = run_study(genotypes=low_call_rate, panel=PANEL, design="panel")
    assert f"call rate below 90%: '{name}'" in default_run.stderr
    assert len(default_run.read_vcf("cohort").rows) == len(COHORT.rows)
    filtered_run = run_study(
        genotypes=low_call_rate, panel=PANEL, design="panel", min_call_rate=0.9
    )
    assert filtered_run.get_counts("cohort_samples") == {"used": 29, "low_call_rate": 1}
    assert name not in filtered_run.read_vcf("chunk0001.truth").samples


PEDIGREE = simulate_pedigree()


def test_relatives_share_a_fold(run_study):
    # Without the parent between them, only the second degree links p31 to p0 and p1.
    cohort = PEDIGREE.select_samples([index for index in range(33) if index != 30])
    run = run_study(genotypes=cohort, design="folds", folds=4, chunk_size=10**9)
    assert run.summary["relatives_searched"] == "second degree"
    assert run.summary["relatives"] == [["p31", "p0"], ["p31", "p1"], ["p31", "p2"], ["p32", "p3"]]
    fold = read_folds(run)
    assert fold["p0"] == fold["p1"] == fold["p2"] == fold["p31"] != fold["p3"] == fold["p32"]
    assert set(Counter(fold.values()).values()) == {8}


def test_unrelated_samples_with_colliding_names_stay_in_the_panel(run_study):
    cohort = PEDIGREE.select_samples([0, 1, 2], ["1", "2", "3"])
    panel = PEDIGREE.select_samples([10, 11, 2, 12], ["1", "2", "3", "4"])
    run = run_study(genotypes=cohort, panel=panel, design="panel", chunk_size=10**9)
    assert run.summary["removed_from_panel"] == ["3"]
    assert "stay in the panel: '1', '2'" in run.stderr


def test_relatives_in_a_panel_are_listed_and_kept(run_study):
    cohort, panel = PEDIGREE.select_samples([30, 32]), PEDIGREE.select_samples(range(30))
    run = run_study(genotypes=cohort, panel=panel, design="panel", chunk_size=10**9)
    assert run.summary["relatives"] == [["p30", "p0"], ["p30", "p1"]]
    assert run.summary["removed_from_panel"] == ["p3"]


def test_folds_are_balanced_over_groups(run_study, tmp_path):
    groups = {name: "few" if index < 5 else "many" for index, name in enumerate(COHORT.samples)}
    table = write_lines(tmp_path / "groups.csv", [f"{s};{g}" for s, g in groups.items()])
    fold = read_folds(run_study(genotypes=COHORT, design="folds", groups=table))
    assert Counter((fold[name], group) for name, group in groups.items()) == {
        (number, group): size for number in "12345" for group, size in [("few", 1), ("many", 5)]
    }


def test_folds_follow_the_seed_and_not_the_order_of_samples(run_study):
    first = read_folds(run_study(genotypes=COHORT, design="folds"))
    assert (
        read_folds(run_study(genotypes=COHORT.select_samples(range(29, -1, -1)), design="folds"))
        == first
    )
    assert read_folds(run_study(genotypes=COHORT, design="folds", seed=2)) != first


def test_as_many_folds_as_samples_is_leave_one_out(run_study):
    folds = run_study(genotypes=COHORT, design="folds", folds=30).plan["folds"]
    assert sorted(fold["members"] for fold in folds) == [[index] for index in range(30)]
    assert {fold["panel_people"] for fold in folds} == {29}


def test_a_fold_is_excluded_from_an_unphased_panel(run_study):
    run = run_study(genotypes=PANEL, design="folds")
    panel = run.read_vcf("chunk0001.panel")
    assert run.plan["phase_panel"]
    assert panel.rows == PANEL.map(Row.erase_phase).rows
    for fold in run.plan["folds"]:
        excluded = read_lines(run.prefix.with_name(fold["left_out"]))
        assert excluded == [panel.samples[member] for member in fold["members"]]


def test_keep_phase_needs_a_phased_cohort(run_study):
    run = run_study(genotypes=PANEL, design="folds", keep_phase=True)
    assert not run.plan["phase_panel"]
    assert run.read_vcf("chunk0001.panel").rows == PANEL.rows
    rejected = run_study(
        genotypes=PANEL.map(Row.erase_phase), design="folds", keep_phase=True, status=2
    )
    assert "Omit --keep-phase" in rejected.stderr


def test_the_panel_never_shares_a_name_with_the_target(run_study):
    names = [f"panel_{number}" for number in range(1, 31)]
    run = run_study(genotypes=COHORT.select_samples(range(30), names), design="self")
    assert len(set(run.read_vcf("chunk0001.panel").samples) - set(names)) == 30


def test_a_single_sample_panel_is_rejected_before_phasing(run_study):
    rejected = run_study(genotypes=PANEL.select_samples([0, 1]), design="folds", status=2)
    assert "only one sample, which cannot be phased" in rejected.stderr
    assert (
        run_study(genotypes=PANEL.select_samples([0, 1, 2]), design="folds").summary[
            "panel_samples"
        ]
        == 2
    )
