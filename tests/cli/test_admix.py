"""imputiq-admix: simulated genomes match their truth, and evaluate matches a worked example."""

import pytest

from tests.admixture import (
    MARKER_COUNT,
    SPACING_BP,
    AdmixtureSimulation,
    AncestryRun,
    run_evaluate,
    simulate_sources,
)
from tests.files import read_lines, write_lines
from tests.vcf import Row


@pytest.fixture(scope="module")
def simulation(tmp_path_factory):
    return AdmixtureSimulation(
        tmp_path_factory.mktemp("admix"), "B=0.25,A=0.75", people=300, generations=9
    )


def read_labels(simulation, suffix):
    return dict(line.split("\t") for line in read_lines(simulation.get_path(suffix)))


def test_founders_and_panel_are_disjoint(simulation):
    founders, panel = (
        read_labels(simulation, "founders.tsv"),
        read_labels(simulation, "populations.tsv"),
    )
    assert (len(founders), len(panel), founders.keys() & panel.keys()) == (60, 60, set())
    assert simulation.panel == simulate_sources().select_samples(
        [simulate_sources().samples.index(name) for name in panel]
    )


def test_each_segment_between_crossovers_is_a_founder_haplotype(simulation):
    def extract_haplotypes(vcf):
        columns = zip(*(row.calls for row in vcf.rows))
        concatenated = {name: "".join(calls) for name, calls in zip(vcf.samples, columns)}
        return {
            (name, haplotype_index): text[2 * haplotype_index :: 3]
            for name, text in concatenated.items()
            for haplotype_index in (0, 1)
        }

    founders, source, admixed = (
        read_labels(simulation, "founders.tsv"),
        extract_haplotypes(simulate_sources()),
        extract_haplotypes(simulation.admixed),
    )
    crossovers = simulation.read_table("crossovers.tsv")
    for tract in simulation.read_table("truth.tsv")[:100]:
        own_crossovers = [
            c
            for c in crossovers
            if (c["sample"], c["haplotype"]) == (tract["sample"], tract["haplotype"])
        ]
        start, stop = int(tract["start"]), int(tract["end"]) + 1
        boundaries = [
            start,
            *(p for c in own_crossovers if start < (p := int(c["first_base_after"])) < stop),
            stop,
        ]
        for first, next_start in zip(boundaries, boundaries[1:]):
            segment = slice((first - 1) // SPACING_BP, (next_start - 1) // SPACING_BP)
            candidates = {
                text[segment]
                for (name, _), text in source.items()
                if founders.get(name) == tract["population"]
            }
            assert admixed[tract["sample"], int(tract["haplotype"])][segment] in candidates


def test_crossovers_and_ancestry_switches_have_the_expected_rates(simulation):
    morgans = 600 * (MARKER_COUNT - 1) * SPACING_BP / 1e8
    crossovers = simulation.read_table("crossovers.tsv")
    changes = [row for row in crossovers if row["left"] != row["right"]]
    assert len(crossovers) == pytest.approx(9 * morgans, rel=0.06)
    assert len(changes) == pytest.approx(8 * morgans * 2 * 0.25 * 0.75, rel=0.12)
    assert "1" not in {row["generation"] for row in changes}


def test_the_label_file_may_have_other_columns_and_samples(simulation, tmp_path):
    rows = [
        f"{name}\tmale\tP\t{label}"
        for name, label in read_labels(simulation, "populations.tsv").items()
    ]
    label_table = write_lines(
        tmp_path / "sheet.tsv", ["sample\tgender\tpop\tsuper_pop", "absent\tmale\tP\tA", *rows]
    )
    relabelled = AdmixtureSimulation(
        tmp_path, "A=0.5,B=0.5", populations=label_table, populations_column="super_pop"
    )
    used = read_labels(relabelled, "founders.tsv") | read_labels(relabelled, "populations.tsv")
    assert used == read_labels(simulation, "populations.tsv")


def test_the_seed_determines_the_result(simulation, tmp_path):
    def simulate_truth(seed):
        rerun = AdmixtureSimulation(
            tmp_path, "A=0.75,B=0.25", people=300, generations=9, seed=seed, threads=2
        )
        return rerun.read_table("truth.tsv")

    assert simulate_truth(1) == simulation.read_table("truth.tsv") != simulate_truth(2)


def test_like_copies_the_parameters_and_markers_of_a_run(simulation, tmp_path):
    cohort = (
        simulation.admixed.select_samples(range(40))
        .filter(lambda row: row.pos % 3 != 0)
        .map(Row.erase_phase)
    )
    run = simulation.infer_ancestry(tmp_path / "run", genotypes=cohort, generations=12)
    inputs = {
        "haplotypes": simulation.get_path("panel.vcf.gz"),
        "populations": simulation.get_path("populations.tsv"),
    }
    imitation = AncestryRun("admix simulate", tmp_path / "like", like=run.prefix, **inputs)
    lines = read_lines(imitation.get_path("admixed.vcf.gz"))
    assert any("generations 12" in line for line in lines[:9])
    assert (lines[-1].count("/"), imitation.summary["counts"]["sites"]) == (
        40,
        {"simulated": 1000, "not_a_marker": 500},
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mix": "A=1"}, "two or more populations"),
        ({"mix": "A=0.5,Z=0.5"}, "'Z' has 0 samples"),
        ({"mix": "A=0.5,B=0.6"}, "do not sum to 1"),
        ({"generations": 0}, "--generations must be"),
        ({"like": "nowhere"}, "not the prefix of a finished"),
        (
            {
                "haplotypes": simulate_sources()
                .filter(lambda row: row.pos < 10**6)
                .map(Row.erase_phase)
            },
            "is not phased",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_simulate_rejects_invalid_input(tmp_path, options, message):
    assert (
        message
        in AdmixtureSimulation(tmp_path, status=2, **({"mix": "A=0.5,B=0.5"} | options)).stderr
    )


# Ten sites, 1 cM apart. P's first haplotype is A on five of them and then B; the rest is all A.
TRUTH = [
    "P 0 1 1 550000 A",
    "P 0 1 550001 1000000 B",
    "P 1 1 1 1000000 A",
    "Q 0 1 1 1000000 A",
    "Q 1 1 1 1000000 A",
]
# The calls change one site late, on the other haplotype, and give Q a B at the last site.
CALLS = [
    "1 100000 700000 0 0 6 1 1 1 1",
    "1 700000 1000000 0 0 3 1 0 1 1",
    "1 1000000 1000001 0 0 1 1 0 0 1",
]


def evaluate_calls(directory, codes="B=0\tA=1", calls=CALLS, truth=TRUTH, **options):
    header = "#chm\tspos\tepos\tsgpos\tegpos\tn snps\tP.0\tP.1\tQ.0\tQ.1"
    msp = [
        f"#Subpopulation order/codes: {codes}",
        header,
        *(row.replace(" ", "\t") for row in calls),
    ]
    crossovers = ["sample haplotype chrom first_base_after", "P 0 1 550001", "Q 1 1 250000"]
    return run_evaluate(
        directory / "out",
        calls=write_lines(directory / "calls.msp.tsv", msp),
        truth=write_lines(
            directory / "truth", ["sample haplotype chrom start end population", *truth]
        ),
        sites=write_lines(directory / "sites", [f"chr1 {n}00000 {n}" for n in range(1, 11)]),
        crossovers=write_lines(directory / "crossovers", crossovers),
        **options,
    )


@pytest.mark.parametrize("codes", ["B=0\tA=1", "0=0\t1=1", "A=1\tother=0"])
def test_accuracy_worked_by_hand(tmp_path, codes):
    accuracy = evaluate_calls(tmp_path, codes).summary["accuracy"]
    values = [accuracy[name] for name in ("diploid", "haploid", "allele", "commonest_state")]
    assert values == pytest.approx([18 / 20, 30 / 40, 38 / 40, 15 / 20])
    assert accuracy["breakpoints"]["by_person"] == pytest.approx(
        {"precision": 0.5, "recall": 1, "f": 2 / 3}
    )
    assert accuracy["breakpoints"]["pooled"]["f"] == 0
    assert accuracy["recombinations"]["by_person"] == {"precision": 0.5, "recall": 0.5, "f": 0.5}


def test_pooled_matching_ignores_sample_identity(tmp_path):
    events = [
        "#chrom start end sample kind",
        "1 500000 600000 Q recombination",
        "1 500000 600000 P breakpoint",
    ]
    run = evaluate_calls(tmp_path, recombinations=write_lines(tmp_path / "listed", events))
    accuracy = run.summary["accuracy"]["recombinations"]
    assert (
        accuracy["pooled"]["precision"],
        accuracy["pooled"]["recall"],
        accuracy["by_person"]["f"],
    ) == (
        1,
        0.5,
        0,
    )


def test_named_ancestries_are_never_relabelled(tmp_path):
    assert evaluate_calls(tmp_path, "A=0\tB=1").summary["accuracy"]["diploid"] == pytest.approx(
        4 / 20
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"truth": TRUTH[1:]}, "does not cover each site of 'P'"),
        ({"codes": "A=0"}, "line 3: the header has no ancestry with the code '1'"),
        ({"codes": "A=0\tB=0"}, "two ancestries have the code 0"),
        ({"calls": [CALLS[0][:-2]]}, "line 3: the row has 3 calls for 4 haplotypes"),
        ({"calls": CALLS[::-1]}, "out of order"),
        ({"calls": []}, "the file has no calls"),
        ({"calls": ["2" + CALLS[0][1:]]}, "no calls on chromosome 'chr1'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_evaluate_rejects_invalid_calls_or_truth(tmp_path, changes, message):
    assert message in evaluate_calls(tmp_path, status=2, **changes).stderr
