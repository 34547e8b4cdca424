"""imputiq-prepare study: sites, chromosomes, maps and chunks."""

import resource

import pytest

from tests.cohorts import EXAMPLE, load_example, make_males_haploid, recode_as_diploid
from tests.files import read_lines, read_table, write_lines
from tests.stages import PrepareRun
from tests.vcf import Row, Vcf

COHORT = load_example("cohort", 6, 1_100_000).map(Row.erase_phase)
PANEL = load_example("panel", 10, 1_100_000)


@pytest.fixture
def run_study(tmp_path):
    def run(genotypes=COHORT, panel=PANEL, **options):
        sources = {"panel": panel, "design": "panel"} if panel else {"design": "folds"}
        return PrepareRun("study", tmp_path / "s", genotypes=genotypes, **sources | options)

    return run


def read_unphased(run, suffix="cohort"):
    return run.read_vcf(suffix).map(Row.erase_phase)


def test_swapped_snps_are_recoded_to_the_panel(run_study):
    run = run_study(COHORT.map(lambda row: row.swap_alleles() if row.is_snp else row))
    assert read_unphased(run) == COHORT
    assert run.get_counts("cohort_sites")["swapped"] == sum(row.is_snp for row in COHORT.rows)


def flip_some_strands(row):
    if not row.is_snp or row.pos % 4 > 1:
        return row
    return row.flip_strand().swap_alleles() if row.pos % 4 else row.flip_strand()


def test_strand_flips_are_corrected_and_ambiguous_snps_excluded(run_study):
    run = run_study(COHORT.map(flip_some_strands))
    unambiguous = COHORT.filter(lambda row: not row.is_ambiguous)
    assert read_unphased(run) == unambiguous
    assert run.get_counts("cohort_sites") == {
        "flipped": sum(row.is_snp and row.pos % 4 == 0 for row in unambiguous.rows),
        "flipped_and_swapped": sum(row.is_snp and row.pos % 4 == 1 for row in unambiguous.rows),
        "same": sum(not row.is_snp or row.pos % 4 > 1 for row in unambiguous.rows),
        "strand_ambiguous": len(COHORT.rows) - len(unambiguous.rows),
    }
    assert "A/T and C/G" in run.stderr


def test_trust_strand_keeps_ambiguous_snps(run_study):
    flipped = COHORT.map(lambda row: row if row.is_ambiguous else flip_some_strands(row))
    assert read_unphased(run_study(flipped, trust_strand=True)) == COHORT


def make_row(pos, ref, alt, *calls):
    return Row("1", pos, ".", ref, alt, calls)


def test_every_site_ends_in_one_class(run_study):
    cohort = [
        make_row(10, "A", "G", "0/1"),
        make_row(10, "A", "G", "0/1"),
        make_row(20, "A", "C,T", "1/2"),
        make_row(30, "A", "C", "0/1"),
        make_row(40, "AT", "A", "0/1"),
        make_row(50, "A", "<DEL>", "0/1"),
        make_row(60, "C", "T", "0/1"),
        make_row(60, "C", "T", "1/1"),
        make_row(70, "G", ".", "0/0"),
        make_row(80, "A", "G", "0/1").replace(chrom="2"),
        make_row(90, "A", "G", "1").replace(chrom="Y"),
    ]
    panel = [(10, "A", "G"), (20, "A", "T"), (30, "G", "A"), (40, "A", "AT"), (70, "C", "G")]
    run = run_study(
        Vcf(["a"], cohort), Vcf(["b"], [make_row(*alleles, "0|1") for alleles in panel])
    )
    assert run.get_counts("cohort_sites") == {
        "same": 2,
        "swapped": 1,
        "duplicate": 1,
        "conflicting_duplicate": 2,
        "not_in_panel": 2,
        "allele_conflict": 1,
        "symbolic_allele": 1,
        "chromosome_not_in_panel": 1,
        "chromosome_not_imputed": 1,
    }
    assert run.get_counts("panel_sites") == {"shared": 3, "not_in_cohort": 2}
    assert "lacks these chromosomes" in run.stderr
    site_classes = [(row["pos"], row["class"]) for row in read_table(run.get_path("sites.tsv.gz"))]
    assert {("20", "not_in_panel"), ("30", "allele_conflict"), ("40", "not_in_panel")} < set(
        site_classes
    )
    assert read_unphased(run).rows[-1] == make_row(70, "C", "G", "1/1")


def test_an_indel_swaps_only_when_ref_is_provisional(run_study):
    assert any(not row.is_snp for row in COHORT.rows)
    swapped = COHORT.map(lambda row: row if len(row.ref) <= len(row.alt) else row.swap_alleles())
    assert run_study(swapped).get_counts("cohort_sites")["not_in_panel"] > 0
    assert read_unphased(run_study(swapped, provisional_ref=True)) == COHORT


@pytest.mark.parametrize(
    ("shift", "message"), [(1, "after a shift of 1"), (19_357, "in one and 20:")]
)
def test_another_build_is_rejected_with_evidence_and_counts(run_study, shift, message):
    def assign_id(row):
        return row.replace(id=f"rs{row.pos}" if shift > 1 else ".")

    shifted = COHORT.map(assign_id).map(lambda row: row.replace(pos=row.pos + shift))
    run = run_study(shifted, PANEL.map(assign_id), status=2)
    assert f"of its {len(COHORT.rows)} sites match the panel" in run.stderr
    assert message in run.stderr
    assert sum(run.get_counts("cohort_sites").values()) == len(COHORT.rows)
    assert [path.name for path in run.prefix.parent.glob("s.*")] == ["s.summary.json"]


def test_no_shared_chromosome_is_rejected(run_study):
    assert (
        "no chromosome ('20') is shared"
        in run_study(panel=PANEL.rename_chromosome("21"), status=2).stderr
    )


@pytest.mark.parametrize("region", ["21", "20:5000000-6000000", "20:1200000-1300000"])
def test_an_empty_region_is_rejected(run_study, region):
    assert f"lies in '{region}'" in run_study(region=region, status=2).stderr


@pytest.mark.parametrize(("call", "fault"), [("0/1", "unphased"), (".|.", "missing")])
def test_an_unphased_or_missing_panel_call_is_rejected(run_study, call, fault):
    invalid_row = PANEL.rows[40]
    panel = PANEL.map(
        lambda r: r.map_calls(lambda i, old: call if (r, i) == (invalid_row, 3) else old)
    )
    message = run_study(panel=panel, status=2).stderr
    assert f"20:{invalid_row.pos}: the call of '{PANEL.samples[3]}' is {fault}" in message
    assert "--phase-panel" in message
    assert run_study(panel=panel, phase_panel=True).plan["phase_panel"]


def test_unphased_homozygotes_count_as_phased(run_study):
    panel = PANEL.map(lambda row: row.map_calls(lambda _, call: call.replace("0|0", "0/0")))
    assert run_study(panel=panel).read_vcf("chunk0001.panel").rows == PANEL.rows


def test_chromosomes_match_in_any_spelling_order_and_number_of_files(run_study):
    run = run_study(
        [
            COHORT.rename_chromosome("chr10"),
            COHORT.rename_chromosome("chr2").select_samples([5, 4, 3, 2, 1, 0]),
        ],
        PANEL.rename_chromosome("10") + PANEL.rename_chromosome("7") + PANEL.rename_chromosome("2"),
    )
    assert read_unphased(run) == COHORT.rename_chromosome("chr2") + COHORT.rename_chromosome(
        "chr10"
    )
    assert run.read_vcf("chunk0002.panel").rows == PANEL.rename_chromosome("chr10").rows
    assert run.get_counts("panel_sites")["chromosome_not_in_study"] == len(PANEL.rows)


def test_files_of_other_samples_are_rejected(run_study):
    run = run_study(
        [COHORT.rename_chromosome("1"), COHORT.rename_chromosome("2").select_samples([0, 1])],
        None,
        status=2,
    )
    assert "Give files of the same samples" in run.stderr


def test_each_site_of_a_region_is_in_one_chunk(run_study):
    run = run_study(region="chr20:1,020,000-1,080,000", chunk_size=25_000, buffer=10_000)
    chunks = run.plan["chunks"]
    assert len(chunks) == 3
    truth = [row for chunk in chunks for row in run.read_planned_vcf(chunk["truth"]).rows]
    assert truth == COHORT.filter(lambda row: 1_020_000 <= row.pos <= 1_080_000).rows
    for chunk in chunks:
        first, last = chunk["first"] - 10_000, chunk["last"] + 10_000
        assert run.read_planned_vcf(chunk["panel"]).rows == [
            row for row in PANEL.rows if first <= row.pos <= last
        ]
    assert sum(run.get_counts("cohort_sites").values()) == len(COHORT.rows)


def test_pars_are_chunks_of_their_own_and_males_haploid(run_study):
    cohort = make_males_haploid(COHORT, 1_030_000, 1_070_000)
    interior_rows = [row for row in cohort.rows if len(row.calls[1]) == 1]
    replacements = {interior_rows[5]: "0/1", interior_rows[6]: "./.", interior_rows[7]: "1/1"}
    cohort = cohort.map(lambda r: r.map_calls(lambda i, c: replacements.get(r, c) if i == 1 else c))
    # As PLINK writes them: the PARs after the rest, under another code.
    is_par = {row.key for row in cohort.rows if len(row.calls[3]) > 1}
    as_plink = cohort.filter(lambda row: row.key not in is_par).rename_chromosome("23")
    as_plink += cohort.filter(lambda row: row.key in is_par).rename_chromosome("25")

    run = run_study(as_plink, make_males_haploid(PANEL, 1_030_000, 1_070_000))
    before, middle, after = run.plan["chunks"]
    assert (middle["buffered_first"], middle["buffered_last"]) == (
        interior_rows[0].pos,
        interior_rows[-1].pos,
    )
    assert (
        before["buffered_last"] < interior_rows[0].pos
        and interior_rows[-1].pos < after["buffered_first"]
    )
    assert [row.calls[1] for row in run.read_planned_vcf(middle["truth"]).rows[5:8]] == [
        ".",
        ".",
        "1",
    ]
    assert run.get_counts("cohort_calls") == {"male_heterozygote_set_missing": 1}
    assert len(run.read_vcf("cohort").rows) == len(COHORT.rows)


def test_males_coded_as_diploid_are_identified_from_sexes(run_study, tmp_path):
    haploid = make_males_haploid(COHORT, 1_030_000, 2_000_000)
    diploid = recode_as_diploid(haploid, "/")
    sexes = [f"{name} {'FM'[index % 2]}" for index, name in enumerate(COHORT.samples)]
    sexes = write_lines(tmp_path / "sexes.txt", sexes)
    assert "give --sexes" in run_study(diploid, None).stderr
    assert "Add --non-par" in run_study(diploid, None, sexes=sexes, status=2).stderr
    assert read_unphased(run_study(diploid, None, sexes=sexes, non_par="X:1030000-")) == haploid


def add_deletion(vcf, sample_index, rows):
    return vcf.map(
        lambda r: r.map_calls(lambda i, c: c[0] if i == sample_index and r in rows else c)
    )


def test_a_deletion_in_one_male_does_not_move_the_par_boundary(run_study):
    cohort = make_males_haploid(COHORT, 1_030_000, 1_070_000)
    run = run_study(add_deletion(cohort, 1, cohort.rows[:1]), None)
    assert read_unphased(run).rows[1:] == cohort.rows[1:]
    assert run.get_counts("cohort_calls") == {"haploid_made_homozygous": 1}


def test_a_female_with_a_deletion_remains_diploid(run_study):
    cohort = make_males_haploid(COHORT, 1_000_000, 2_000_000)
    run = run_study(add_deletion(cohort, 0, cohort.rows[:12]), None)
    assert read_unphased(run).rows[12:] == cohort.rows[12:]
    assert run.get_counts("cohort_calls") == {"haploid_made_homozygous": 12}


def test_an_isolated_haploid_call_does_not_split_an_autosome(run_study):
    modified = COHORT.rows[9]
    run = run_study(
        COHORT.map(lambda r: r.map_calls(lambda i, c: "1" if (r, i) == (modified, 0) else c))
    )
    assert len(run.plan["chunks"]) == 1
    assert read_unphased(run).rows[9].calls[0] == "1/1"


def read_chunk_map(run):
    fields = [line.split("\t") for line in read_lines(run.get_path("chunk0001.map"))]
    return {int(pos): float(cm) for _, _, cm, pos in fields}


def test_the_map_is_rewritten_for_each_imputer(run_study):
    run = run_study(COHORT.rename_chromosome("chr20"), map=EXAMPLE / "chr20.gmap.gz")
    source = [line.split() for line in read_lines(EXAMPLE / "chr20.gmap.gz")[1:]]
    interior_points = [
        (int(pos), float(cm)) for pos, _, cm in source if 1_010_000 < int(pos) < 1_090_000
    ]
    (first, first_cm), (last, last_cm) = interior_points[0], interior_points[-1]
    points = read_chunk_map(run)
    assert points[last] - points[first] == pytest.approx(last_cm - first_cm, abs=1e-7)
    assert (
        read_lines(run.get_path("chunk0001.map"))[0]
        == f"chr20\t.\t0.00000000\t{COHORT.rows[0].pos}"
    )
    _, *rows = (line.split(" ") for line in read_lines(run.get_path("chunk0001.impute2.map")))
    assert {int(pos): float(cm) for pos, _, cm in rows} == points
    (pos, rate, cm), (next_pos, _, next_cm) = ([float(field) for field in row] for row in rows[3:5])
    assert cm + rate * (next_pos - pos) / 1e6 == pytest.approx(next_cm, abs=1e-7)


def test_no_map_is_one_centimorgan_a_megabase(run_study):
    first, last = COHORT.rows[0].pos, COHORT.rows[-1].pos
    assert read_chunk_map(run_study())[last] == pytest.approx((last - first) / 1e6)


def test_a_zero_recombination_interval_never_gives_a_constant_map(run_study, tmp_path):
    points = ["20 . 0 1", "20 . 1 900000", "20 . 1 1200000", "20 . 3 3000000"]
    run = run_study(map=write_lines(tmp_path / "flat.map", points))
    assert read_chunk_map(run)[COHORT.rows[-1].pos] > 0


def test_a_map_of_another_region_is_rejected(run_study, tmp_path):
    disjoint_map = write_lines(tmp_path / "far.map", ["20 . 5 5000000", "20 . 6 6000000"])
    assert "less than half of 20:" in run_study(map=disjoint_map, status=2).stderr


def test_maps_without_a_chromosome_column_use_their_file_names(run_study, tmp_path):
    header = "position COMBINED_rate(cM/Mb) Genetic_Map(cM)"
    maps = [
        write_lines(tmp_path / f"map_chr{n}_b37.txt", [header, f"1000000 {n} 0", f"2000000 0 {n}"])
        for n in (1, 2)
    ]
    two_chromosomes = COHORT.rename_chromosome("1") + COHORT.rename_chromosome("2")
    assert "names no chromosome" in run_study(two_chromosomes, None, map=maps[0], status=2).stderr
    joined = PrepareRun("maps", tmp_path / "joined", map=maps).get_path("map")
    assert read_lines(joined)[1::2] == ["1\t.\t1.00000000\t2000000", "2\t.\t2.00000000\t2000000"]


def test_a_full_disk_leaves_no_result(run_study):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    run = run_study(preexec_fn=limit_file_size, status=1)
    assert [path.name for path in run.prefix.parent.glob("*s.*")] == ["s.summary.json"]
    assert run.summary["status"] == "failed"


def test_output_is_independent_of_thread_count(tmp_path):
    def read_outputs(threads):
        options = {"design": "folds", "chunk_size": 40_000, "threads": threads}
        run = PrepareRun("study", tmp_path / "s", genotypes=COHORT, **options)
        return {suffix: run.get_path(suffix[1:]).read_bytes() for suffix in run.summary["outputs"]}

    assert read_outputs(1) == read_outputs(3)


def test_records_that_beagle_rejects_are_excluded_or_repaired(tmp_path):
    first, second, *rest = COHORT.rows
    modified = [first.replace(chrom="0"), first.replace(alt=first.ref), second.replace(id="my snp")]
    run = PrepareRun(
        "study", tmp_path / "s", genotypes=Vcf(COHORT.samples, modified + rest), design="folds"
    )
    assert run.get_counts("cohort_sites") == {
        "unplaced": 1,
        "symbolic_allele": 1,
        "same": len(rest) + 1,
    }
    assert [row.id for row in run.read_vcf("chunk0001.panel").rows] == [
        "my_snp",
        *(r.id for r in rest),
    ]
