"""Irregular input to imputiq-score gives the correct value or an error that names the cause."""

from pathlib import Path

import pytest
from pytest import approx

from tests.cli.imputed_cohort import ImputedCohort
from tests.files import read_parsed_table, read_summary, write_lines
from tests.stages import run_stage, run_tool
from tests.vcf import format_record, make_sample_names, write_vcf

FILES = ["--truth", "truth.vcf", "--imputed", "imputed.vcf"]
CALLS = "0/0 0/1 1/1 0/0"
SWAPPED = "1/1 0/1 0/0 1/1"


@pytest.fixture(params=["vcf", "bcf"])
def run_score(request):
    """Scores lists of records, as text and as BCF, and returns the variants."""

    def run(truth, imputed, *arguments):
        write_vcf(f"truth.{request.param}", truth)
        write_vcf(f"imputed.{request.param}", imputed)
        run_stage(
            "score",
            "--truth",
            f"truth.{request.param}",
            "--imputed",
            f"imputed.{request.param}",
            *arguments,
            "--out",
            "out",
        )
        return read_parsed_table("out.variants.tsv.gz")

    return run


@pytest.fixture
def get_score_error():
    """Returns the error for truth.vcf and imputed.vcf, which the test may overwrite."""
    write_vcf("truth.vcf", [format_record(10, CALLS), format_record(20, CALLS)])
    write_vcf("imputed.vcf", [format_record(10, CALLS), format_record(20, CALLS)])

    def run(*arguments):
        result = run_stage("score", *FILES, *arguments, "--out", "out", status=2)
        assert {path.name for path in Path().glob("*out.*")} <= {"out.summary.json"}
        return result.stderr

    return run


def read_excluded():
    return [
        (row["pos"], row["source"], row["reason"])
        for row in read_parsed_table("out.excluded.tsv.gz")
    ]


@pytest.mark.parametrize(
    "true_name, imputed_name", [("chr1", "1"), ("23", "chrX"), ("X", "25"), ("chrM", "MT")]
)
def test_chromosome_aliases(run_score, true_name, imputed_name):
    rows = run_score(
        [format_record(5, CALLS, chrom=true_name)], [format_record(5, CALLS, chrom=imputed_name)]
    )
    assert [row["iqs"] for row in rows] == [1]


def test_chromosomes_in_other_orders_or_absent(run_score):
    truth = [format_record(5, CALLS, chrom=chrom) for chrom in ["1", "10", "2", "23", "29", "7"]]
    rows = run_score(
        truth, [format_record(5, CALLS, chrom=chrom) for chrom in ["1", "2", "3", "10", "X"]]
    )
    # A genome with a chromosome 29 is not human, so its 23 is not X.
    assert [row["chrom"] for row in rows] == [1, 2, 10]
    assert read_summary()["chromosomes_not_imputed"] == {"23": 1, "29": 1, "7": 1}


def test_swaps_and_flips_are_recoded_and_counted(run_score):
    truth = [
        format_record(1, SWAPPED, "G", "A"),
        format_record(2, CALLS, "T", "C"),
        format_record(3, SWAPPED, "C", "T"),
        format_record(4, CALLS, "A", "C"),
        format_record(5, CALLS, "a", "g"),
    ]
    rows = run_score(truth, [format_record(pos, CALLS) for pos in range(1, 6)])
    assert [(row["pos"], row["ref"], row["iqs"]) for row in rows] == [
        (pos, "A", 1) for pos in (1, 2, 3, 5)
    ]
    assert read_summary()["counts"]["allele_matches"] == {
        "same": 1,
        "swapped": 1,
        "flipped": 1,
        "flipped_and_swapped": 1,
    }
    assert read_excluded() == [(4, "imputed", "allele_conflict"), (4, "truth", "not_imputed")]


def test_ambiguous_snps_are_excluded_only_when_strands_differ(run_score):
    imputed = [format_record(1, CALLS, "A", "T"), format_record(2, CALLS)]
    assert [
        row["iqs"] for row in run_score([format_record(1, SWAPPED, "T", "A"), imputed[1]], imputed)
    ] == [
        1,
        1,
    ]
    flipped = [imputed[0], format_record(2, CALLS, "T", "C")]
    assert len(run_score(flipped, imputed)) == 1
    assert read_excluded() == [(1, "imputed", "ambiguous_strand")]
    assert read_summary()["counts"]["truth_sites"] == {"ambiguous_strand": 1, "scored": 1}
    assert len(run_score(flipped, imputed, "--same-strand")) == 2


def test_joined_and_split_alleles_agree(run_score):
    joined_truth = [format_record(1, "0/1 1/2 0/0 2/2", alt="G,C")]
    split_truth = [
        format_record(1, "0/1 1/0 0/0 0/0"),
        format_record(1, "0/0 0/1 0/0 1/1", alt="C"),
    ]
    joined = [
        format_record(
            1,
            "0,0.5,0,0.5,0,0 0,0,0.25,0,0.75,0 1,0,0,0,0,0 0,0,0,0,0.5,0.5",
            alt="G,C",
            format="GP",
            info="DR2=0.25,0.5",
        )
    ]
    split = [
        format_record(
            1, "0.5,0.5,0 0.25,0.75,0 1,0,0 0,0.5,0.5", alt="C", format="GP", info="DR2=0.5"
        ),
        format_record(1, "0.5,0.5,0 0,0.75,0.25 1,0,0 0.5,0.5,0", format="GP", info="DR2=0.25"),
    ]
    expected = run_score(split_truth, split)
    assert [row["concordance"] for row in expected] == [0.6875, 0.6875]
    assert run_score(joined_truth, joined) == run_score(joined_truth, split) == expected


def test_every_record_ends_in_one_class(run_score):
    write_lines("typed", ["1 1", "1 2"])
    truth = [
        format_record(1, CALLS),
        format_record(1, CALLS, "A", "AT"),
        format_record(2, CALLS),
        format_record(3, CALLS),
        format_record(3, CALLS),
        format_record(4, CALLS),
        format_record(4, SWAPPED),
        format_record(5, CALLS, alt="<DEL>"),
        format_record(6, CALLS, "CAT", "CGT"),
        format_record(7, CALLS, "AT", "A"),
        format_record(9, CALLS),
    ]
    imputed = [
        format_record(1, CALLS),
        format_record(1, CALLS, "AC", "ATC"),
        format_record(3, CALLS),
        format_record(4, CALLS),
        format_record(5, CALLS, alt="*"),
        format_record(7, CALLS),
        format_record(7, SWAPPED, "A", "AT"),
        format_record(8, CALLS),
    ]
    rows = run_score(truth, imputed, "--typed", "typed")
    assert [(row["pos"], row["alt"], row["iqs"]) for row in rows] == [
        (1, "AT", 1),
        (3, "G", 1),
        (7, "G", 1),
    ]
    counts = read_summary()["counts"]
    assert counts["truth_sites"] == {
        "scored": 3,
        "typed": 2,
        "duplicate": 1,
        "conflicting_duplicate": 2,
        "symbolic_allele": 1,
        "not_imputed": 2,
    }
    assert counts["imputed_sites"] == {
        "scored": 3,
        "typed": 1,
        "not_in_truth": 3,
        "symbolic_allele": 1,
    }
    assert sum(counts["truth_sites"].values()) == len(truth)
    assert sum(counts["imputed_sites"].values()) == len(imputed)
    assert run_tool("tabix", "out.excluded.tsv.gz", "1:9-9").split()[5:] == [
        "truth",
        "not_imputed",
        "3",
        "8",
    ]


def test_missing_calls_are_never_reference(run_score):
    truth = [format_record(1, "0/0 0/1 ./. ./1 . 1/1 0/1")]
    (row,) = run_score(
        truth, [format_record(1, "1,0,0 0,1,0 0,0,1 1,0,0 0,1,0 0,0,0 .", format="GP")]
    )
    assert (row["n"], row["maf"], row["iqs"]) == (2, 0.25, 1)


def test_quality_limits_and_site_filters_are_optional(run_score):
    truth = [
        format_record(1, "0/0:50:9 0/1:50:9 1/1:5:9 0/1:50:1 0/0:.:.", format="GT:GQ:DP", id="rs1"),
        format_record(2, CALLS + " 0/0", filter="low", id="rs2"),
        format_record(3, CALLS + " 0/0"),
        format_record(4, CALLS + " 0/0", alt="AT", id="rs4"),
    ]
    assert [row["n"] for row in run_score(truth, truth, "--no-pass-only")] == [5] * 4
    rows = run_score(
        truth, truth, "--min-gq", 20, "--min-dp", 5, "--pass-only", "--snps-only", "--rsids-only"
    )
    assert [row["n"] for row in rows] == [3]
    assert {reason for _, _, reason in read_excluded()} == {
        "failed_filter",
        "not_in_truth",
        "no_rsid",
        "not_snp",
    }


def test_absence_is_reference_only_on_request(run_score):
    truth = [format_record(1, CALLS), format_record(3, "0/0 0/0 0/0 0/0", alt=".")]
    imputed = [format_record(pos, CALLS, info="R2=0.8") for pos in (1, 2, 3)]
    assert [row["maf"] for row in run_score(truth, imputed)] == [0.375, 0]
    assert read_summary()["false_positives"] == 1
    assert [row["concordance"] for row in run_score(truth, imputed, "--absent-is-reference")] == [
        1,
        0.5,
        0.5,
    ]


@pytest.mark.parametrize("true_males", ["0 1 0", "0/0 1/1 0/0"])
@pytest.mark.parametrize(
    "format, imputed",
    [
        ("GT:DS:GP", "0/0:0:1,0,0 0/1:1:0,1,0 0:0.25 1:0.75 0:0"),
        ("GT:GP", "0/0:1,0,0 0/1:0,1,0 0:0.75,0.25 1:0.25,0.75 0:1,0"),
        ("HDS", "0,0 0,1 0.25 0.75 0"),
    ],
)
def test_haploid_males_on_one_scale(run_score, true_males, format, imputed):
    (row,) = run_score(
        [format_record(1, "0/0 0/1 " + true_males)], [format_record(1, imputed, format=format)]
    )
    # Errors are 0.5; by chance 1 among females and 4/3 among males.
    assert (row["maf"], row["concordance"], row["iqs"]) == approx(
        (2 / 7, 0.9, 1 - 0.5 / (7 / 3)), abs=1e-6
    )


def test_haploid_truth_with_diploid_coding_and_male_heterozygotes(run_score):
    (row,) = run_score(
        [format_record(1, "0 1 0/1")],
        [format_record(1, "0.75,0,0.25 0.25,0,0.75 0,1", format="GP")],
    )
    assert (row["n"], row["concordance"], row["imputed_maf"]) == (2, 0.75, 0.5)
    assert read_summary()["haploid_heterozygotes_set_missing"] == 1


def test_samples_join_by_name_and_the_rest_are_listed():
    write_vcf("truth.vcf", [format_record(1, CALLS)], ["a", "b b", "c", "d"])
    write_vcf("imputed.vcf", [format_record(1, "1/1 0/1 0/1 0/0")], ["c", "z", "b b", "a"])
    run_stage("score", *FILES, "--out", "out")
    assert [(row["n"], row["iqs"]) for row in read_parsed_table("out.variants.tsv.gz")] == [(3, 1)]
    assert read_summary()["samples_left_out"] == {"not_imputed": ["d"], "not_in_truth": ["z"]}


def test_disjoint_sample_names_are_reported_and_resolved_by_a_name_map(get_score_error):
    write_vcf(
        "imputed.vcf",
        [format_record(10, CALLS)],
        [f"{name}_{name}" for name in make_sample_names(4)],
    )
    assert "(imputed: 'S0_S0', 'S1_S1', 'S2_S2' and 1 more; truth: 'S0'," in get_score_error()
    write_lines("map", [f"{name}_{name},{name}" for name in make_sample_names(4)])
    run_stage("score", *FILES, "--name-map", "map", "--out", "out")
    assert read_parsed_table("out.variants.tsv.gz")[0]["n"] == 4


def test_swapped_samples_are_flagged():
    cohort = ImputedCohort.simulate(30, sites=600, samples=20)
    cohort.estimates = cohort.haplotypes[:, [1, 0, *range(2, 20)]].astype(float)
    result = run_stage("score", *cohort.write(), "--out", "out")
    assert [row["flag"] for row in read_parsed_table("out.samples.tsv")] == ["stranger"] * 2 + [
        None
    ] * 18
    assert "sample swaps: 'S0', 'S1'" in result.stderr


def test_filtered_input_gets_a_warning(run_score):
    records = [format_record(pos, CALLS, info="R2=0.5") for pos in range(1, 250)]
    run_score(records, records)
    assert "seems to have been filtered" in read_summary()["warnings"][0]
    run_score(
        records, [*records, format_record(300, CALLS, info="R2=0.01")], "--absent-is-reference"
    )
    assert read_summary()["warnings"] == []


@pytest.mark.parametrize(
    "shift, expected_message",
    [(1, "40 sites match after a shift of 1"), (37, "rs100 is at 1:137 in one and 1:100")],
)
def test_another_build_stops_with_evidence_and_counts(get_score_error, shift, expected_message):
    for name, offset, length in (("truth.vcf", 0, 9000), ("imputed.vcf", shift, 8000)):
        records = [
            format_record(pos + offset, CALLS, id=f"rs{pos}") for pos in range(100, 4100, 100)
        ]
        write_vcf(name, records, header=[f"##contig=<ID=1,length={length}>"])
    message = get_score_error()
    assert "only 0 of its 40 sites match" in message and expected_message in message
    assert "is 8000 bases long in one and 9000" in message
    assert read_summary()["status"] == "failed"
    assert read_summary()["counts"]["imputed_sites"] == {"not_in_truth": 40}


@pytest.mark.parametrize(
    "name, second_record, message",
    [
        (
            "truth",
            format_record(5, CALLS),
            "truth.vcf: 1:5: the file is not sorted (it follows 1:10)",
        ),
        (
            "truth",
            format_record(20, "0/0 0/1 1/1"),
            "truth.vcf: 1:20: the record does not have the 4 samples",
        ),
        ("truth", format_record(20, "0/0 0/1 1/1 0/2"), "1:20: a call names allele 2"),
        ("truth", format_record(20, "0/0 0/1 1/1 0/0/1"), "1:20: a call has more than two alleles"),
        ("truth", format_record(20, "0/0 0/1 1/1 A/G"), "1:20: GT 'A/G' is not a genotype"),
        ("truth", format_record(20, "1 2 3 4", format="DP"), "1:20: FORMAT has no GT"),
        ("truth", "1 20 . A G", "line '1 20 . A G' is not a VCF record"),
        (
            "imputed",
            format_record(20, CALLS + " 0/0"),
            "imputed.vcf: 1:20: the record does not have the 4",
        ),
        (
            "imputed",
            format_record(20, "1 2 3 4", format="DP"),
            "FORMAT has no genotype field (found: 'DP')",
        ),
        (
            "imputed",
            format_record(20, ["1,0,-0.1"] * 4, format="GP"),
            "1:20: '-0.1' is not a valid probability",
        ),
        (
            "imputed",
            format_record(20, ["1,x,0"] * 4, format="GP"),
            "1:20: 'x' is not a valid probability",
        ),
        ("imputed", format_record(20, ["0,9,0,1,0"] * 4, format="GP"), "decimal commas"),
        (
            "imputed",
            format_record(20, ["0,30,60"] * 4, format="GP"),
            "phred-scaled in some records",
        ),
        (
            "imputed",
            format_record(20, ["2.5"] * 4, format="DS"),
            "2.5 is not a valid probability or dosage",
        ),
    ],
)
def test_invalid_records_are_rejected(get_score_error, name, second_record, message):
    write_vcf(f"{name}.vcf", [format_record(10, CALLS), second_record])
    assert message in get_score_error()


@pytest.mark.parametrize("suffix", ["vcf.gz", "bcf"])
@pytest.mark.parametrize(
    "corrupt",
    [
        lambda data: data[:-28],
        lambda data: data[: len(data) // 2],
        lambda data: data[:-60] + bytes([data[-60] ^ 1]) + data[-59:],
    ],
    ids=["no end marker", "cut", "bit flipped"],
)
def test_corrupt_files_are_rejected(get_score_error, suffix, corrupt):
    intact = Path(
        write_vcf(f"whole.{suffix}", ImputedCohort.simulate(31, sites=400).format_truth_records())
    )
    Path("truth.vcf").write_bytes(corrupt(intact.read_bytes()))
    assert "truth.vcf: the file is truncated or damaged" in get_score_error()


def test_empty_and_truncated_text_is_rejected(get_score_error):
    truth = Path("truth.vcf")
    truth.write_bytes(truth.read_bytes()[:-3])
    assert "truncated" in get_score_error()
    write_vcf(truth, [], make_sample_names(4))
    assert "a header and no records" in get_score_error()
    write_vcf(truth, [format_record(10, CALLS)], ["a", "b", "a", "c"])
    assert "truth.vcf: sample 'a' appears twice" in get_score_error()
    truth.write_text("")
    assert "truth.vcf: the file is empty" in get_score_error()


def test_one_sample_imputed_twice(get_score_error):
    assert "sample 'S0' is imputed in two" in get_score_error("--imputed", "truth.vcf")


def test_zero_scorable_variants_is_an_error(get_score_error):
    assert "no variant is left to score (2 typed)" in get_score_error("--typed", "truth.vcf")
