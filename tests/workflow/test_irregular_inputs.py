"""Irregular input files give the same tables as their clean equivalents, by default."""

import gzip
import subprocess

import pytest

from tests.cohorts import is_on_omni, load_example, make_males_haploid
from tests.files import read_json, read_lines, read_table, write_lines
from tests.vcf import Row, Vcf
from tests.workflow.pipeline import PANEL as FULL_PANEL
from tests.workflow.pipeline import TYPED, PipelineRun, write_samplesheet

IMPUTERS = ["beagle", "minimac4"]
# Without the first site, an A/T SNP, so that both versions' chunks start at one position.
SEQUENCED, PANEL = (
    Vcf(vcf.samples, vcf.rows[1:]) for vcf in [load_example("cohort", 16, 1_150_000), FULL_PANEL]
)
PLAIN_SNPS = [row for row in SEQUENCED.rows if row.is_snp and not row.is_ambiguous]
UNTYPED_SNPS = [row for row in PLAIN_SNPS if not is_on_omni(row)]
DUPLICATED, CONFLICTING, MULTIALLELIC, UNCALLED, PADDED = UNTYPED_SNPS[10:15]
TYPED_SNPS = [row for row in PLAIN_SNPS if is_on_omni(row)]
HALF_CALLED, BESIDE_INDEL, NOT_IN_PANEL = TYPED_SNPS[3:6]
OTHER_ALT = next(base for base in "ACGT" if base not in MULTIALLELIC.ref + MULTIALLELIC.alt)
INDEL = BESIDE_INDEL.replace(alt=BESIDE_INDEL.ref + "TTTT")
MAP_POINTS = [(1_010_000, 0.0), (1_080_000, 0.25), (1_140_000, 0.375)]

# More samples than Minimac4 imputes in one batch, every second one male.
LARGE_COHORT = load_example("panel", 260, 1_060_000)
PAR_END = 1_025_000


def with_first_calls(row, *calls):
    return row.replace(calls=calls + row.calls[len(calls) :])


def make_clean_rows(row):
    if row == CONFLICTING or row.is_ambiguous:
        return []
    if row in (HALF_CALLED, UNCALLED):
        return [with_first_calls(row, "./.", "./.")]
    if row == MULTIALLELIC:
        other = row.map_calls(lambda index, _: "0/0" if index else "0/1").replace(alt=OTHER_ALT)
        return sorted([with_first_calls(row, "0/1"), other], key=lambda split: split.alt)
    return [row, INDEL] if row == BESIDE_INDEL else [row]


def make_irregular_rows(row):
    special = {
        DUPLICATED: [row, row],
        CONFLICTING: [with_first_calls(row, "0/0"), with_first_calls(row, "1/1")],
        MULTIALLELIC: [with_first_calls(row, "1/2").replace(alt=f"{row.alt},{OTHER_ALT}")],
        HALF_CALLED: [with_first_calls(row, "./1", ".")],
        UNCALLED: [with_first_calls(row, ".", "0/.")],
        PADDED: [row.replace(ref=f"{row.ref}ca", alt=f"{row.alt}ca")],
        BESIDE_INDEL: [INDEL, row.replace(alt="<DEL>"), row.replace(alt="*"), row],
        NOT_IN_PANEL: [row],
    }
    recoded = [row, row.swap_alleles(), row.flip_strand(), row.flip_strand().swap_alleles()][
        row.pos % 4 * row.is_snp
    ]
    return special.get(row, [recoded.replace(id="." if row.pos % 3 else "same")])


def rewrite_rows(change):
    return Vcf(SEQUENCED.samples, [new for row in SEQUENCED.rows for new in change(row)])


CLEAN = rewrite_rows(make_clean_rows).map(Row.erase_phase)
OTHER_CONTIGS = [SEQUENCED.rows[0].replace(chrom=name) for name in ["chrUn_1", "chrY", "chrM"]]
IRREGULAR = rewrite_rows(make_irregular_rows).rename_chromosome("chr20") + Vcf([], OTHER_CONTIGS)
CLEAN_PANEL = PANEL.filter(lambda row: row.key != NOT_IN_PANEL.key)


def write_clean(directory):
    CLEAN.write(directory / "clean.vcf")
    CLEAN_PANEL.write(directory / "panel.vcf")
    write_lines(directory / "array.tsv", [f"20\t{row.pos}" for row in TYPED.rows])
    write_lines(directory / "clean.map", [f"20 . {cm} {pos}" for pos, cm in MAP_POINTS])
    return {
        "genotypes": "clean.vcf",
        "panel": "panel.vcf",
        "array": "array.tsv",
        "map": "clean.map",
    }


def write_irregular(directory):
    """The cohort is plain gzip under another name, and its header declares nothing."""
    lines = [line for line in read_lines(IRREGULAR.write(directory / "m.vcf")) if line[1] != "#"]
    text = "\r\n".join(["##fileformat=VCFv4.2", *lines, ""])
    (directory / "irregular.bcf").write_bytes(gzip.compress(text.encode()))

    # Its index is that of an earlier and shorter file.
    duplicates = SEQUENCED.select_samples([4, 5], [SEQUENCED.samples[4], "renamed"]).map(
        lambda row: row.map_calls(lambda _, call: call.replace("/", "|"))
    )
    overlapping = PANEL.join_samples(duplicates).filter(lambda row: row.key != NOT_IN_PANEL.key)
    for panel, index_command in [
        (Vcf(overlapping.samples, overlapping.rows[:9]), "tabix overlapping.vcf.gz"),
        (overlapping, ":"),
    ]:
        panel.write(directory / "overlapping.vcf")
        subprocess.run(
            f"bgzip --force overlapping.vcf && {index_command}",
            shell=True,
            cwd=directory,
            check=True,
        )

    probes = [f'p,"p",[{r.ref}/{r.alt}],20, {r.pos} ,0,,' for r in TYPED.rows]
    unusable_probes = [
        "u,u,[A/G],0,0,0",
        f"c,c,[A/G],20,{DUPLICATED.pos},1",
        "n,n,[A/G],20,1100001,0",
    ]
    heading = ["\ufeffIllumina, Inc.", "[Assay]", "IlmnID,Name,SNP,Chr,MapInfo,Intensity_Only,,"]
    manifest = [*heading, *probes, *unusable_probes, "[Controls]", "0027630314,Staining,Red,DNP"]
    write_lines(directory / "array.csv", [f"{line}\r" for line in manifest])

    header = "Chromosome\tPosition(bp)\tRate(cM/Mb)\tMap(cM)"
    write_lines(directory / "hapmap.txt", [header, *(f"chr20\t{p}\t1\t{c}" for p, c in MAP_POINTS)])
    names = ["irregular.bcf", "overlapping.vcf.gz", "array.csv", "hapmap.txt"]
    return dict(zip(["genotypes", "panel", "array", "map"], names))


def write_genome(directory):
    """An autosome and X, as 23 in the cohort, with a map for each that names no chromosome."""
    for name, indices, x in [("cohort", range(40, 260), "23"), ("reference", range(40), "chrX")]:
        selected = LARGE_COHORT.select_samples(indices)
        autosome = selected.filter(lambda row: row.pos < PAR_END).rename_chromosome("7")
        (make_males_haploid(selected, PAR_END, 10**9).rename_chromosome(x) + autosome).write(
            directory / f"{name}.vcf"
        )
    typed = [row.pos for row in LARGE_COHORT.rows if is_on_omni(row)]
    write_lines(directory / "both.tsv", [f"{chrom}:{pos}" for chrom in "7X" for pos in typed])
    for chrom, cm in [("7", 2), ("X", 3)]:
        rows = ["position COMBINED_rate(cM/Mb) Genetic_Map(cM)", "1000000 1 0", f"2000000 0 {cm}"]
        write_lines(directory / f"map_chr{chrom}.txt", rows)
    return {
        "genotypes": "cohort.vcf",
        "panel": "reference.vcf",
        "array": "both.tsv",
        "map": "map_*",
    }


def write_few(directory):
    """Four samples, and a scaffold whose one site Beagle could not phase."""
    cohort = PANEL.select_samples(range(4))
    (cohort + Vcf([], [cohort.rows[0].replace(chrom="scaffold_1")])).write(directory / "few.vcf")
    return {"genotypes": "few.vcf", "array": "array.tsv"}


def write_returned(directory):
    """Perfect calls, with PLINK's names, in another order, and without the last sample."""
    indices = range(14, -1, -1)
    names = {f"F_{CLEAN.samples[index]}": CLEAN.samples[index] for index in indices}
    CLEAN.select_samples(indices, list(names)).write(directory / "returned.vcf")
    write_lines(directory / "names.csv", [",".join(pair) for pair in names.items()])
    CLEAN.filter(lambda row: row.key != DUPLICATED.key).write(directory / "truth.vcf")
    paths = {"genotypes": "truth.vcf", "imputed": "returned.vcf", "name_map": "names.csv"}
    return paths | {"array": "array.tsv"}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("hazards")
    writers = [write_clean, write_irregular, write_genome, write_few, write_returned]
    experiments = {write.__name__.removeprefix("write_"): write(directory) for write in writers}
    before = {path: path.read_bytes() for path in directory.iterdir()}
    samplesheet = write_samplesheet(directory / "sheet.csv", experiments)
    yield PipelineRun(directory, input=samplesheet, imputers=",".join(IMPUTERS))
    assert {path: path.read_bytes() for path in before} == before


def read_preparation_summary(run, experiment):
    return read_json(run.results / "preparation" / experiment / "study.summary.json")


@pytest.mark.parametrize("imputer", IMPUTERS)
class TestIrregularInputs:
    def test_the_irregular_files_give_the_clean_scores(self, run, imputer):
        clean, irregular = (
            run.get_tables(name, imputer, "array") for name in ["clean", "irregular"]
        )
        assert irregular.get_scores() == clean.get_scores()
        assert clean.compute_mean("iqs") > 0.75
        assert {row["chrom"] for row in irregular.variants} == {"chr20"}

    def test_missing_calls_are_excluded_and_no_indel_is_typed(self, run, imputer):
        tables = run.get_tables("irregular", imputer, "array")
        assert [int(r["pos"]) for r in tables.variants if r["n"] != "16"] == [UNCALLED.pos]
        assert {row["n"] for row in tables.variants} == {"14", "16"}
        not_imputed = {(int(row["pos"]), row["alt"]) for row in tables.get_excluded("not_imputed")}
        assert not_imputed == {(MULTIALLELIC.pos, OTHER_ALT), (INDEL.pos, INDEL.alt)}

    def test_each_site_of_truth_and_panel_is_scored_or_listed(self, run, imputer):
        tables = run.get_tables("irregular", imputer, "array")
        rows = tables.variants + read_table(tables.get_path("excluded.tsv.gz"))
        actual = [(int(row["pos"]), row["ref"], row["alt"]) for row in rows]
        assert sorted(actual) == sorted({row.key[1:] for row in CLEAN.rows + PANEL.rows})
        dropped = [row.pos for row in PANEL.rows if row.is_ambiguous or row.key == CONFLICTING.key]
        assert [int(row["pos"]) for row in tables.get_excluded("not_in_truth")] == dropped

    def test_x_is_imputed_beside_an_autosome_and_every_male_stays_haploid(self, run, imputer):
        tables = run.get_tables("genome", imputer, "both")
        kinds = {(r["chrom"], int(r["pos"]) < PAR_END, r["allele_count"]) for r in tables.variants}
        assert kinds == {("7", True, "440"), ("23", True, "440"), ("23", False, "330")}
        assert tables.compute_mean("iqs") > 0.6
        (directory,) = run.find_work_directories(f"{imputer.upper()} (genome.both.chunk0003")
        imputed = Vcf.read(directory / "imputed.vcf.gz")
        haploid = [
            name for name, call in zip(imputed.samples, imputed.rows[0].calls) if call[1] == ":"
        ]
        assert sorted(haploid) == sorted(LARGE_COHORT.samples[41::2])

    def test_four_samples_and_a_scaffold_are_scored_as_far_as_they_can_be(self, run, imputer):
        tables = run.get_tables("few", imputer, "array")
        assert [row["chrom"] for row in tables.get_excluded("not_imputed")] == ["scaffold_1"]
        assert {row["iqs"] for row in tables.variants if row["maf"] == "0"} == {"NA"}
        assert len(tables.variants) == len(PANEL.rows) - len(TYPED.rows)


def test_every_site_probe_and_sample_is_counted_once(run):
    counts = read_preparation_summary(run, "irregular")["counts"]
    sites = counts["cohort_sites"]
    assert sum(sites.values()) == sum(len(row.alt.split(",")) for row in IRREGULAR.rows)
    assert {
        "duplicate": 1,
        "conflicting_duplicate": 2,
        "symbolic_allele": 2,
        "not_in_panel": 3,
        "chromosome_not_in_panel": 1,
        "chromosome_not_imputed": 2,
        "strand_ambiguous": sum(row.is_ambiguous for row in SEQUENCED.rows),
    }.items() <= sites.items()
    assert sum(counts["panel_sites"].values()) == len(CLEAN_PANEL.rows)
    assert (counts["cohort_samples"], sum(counts["panel_samples"].values())) == ({"used": 16}, 82)

    description = run.get_tables("irregular", array="array").description
    assert description["removed_from_panel"] == [SEQUENCED.samples[4], "renamed"]
    assert description["preparation_counts"]["typed_sites"]["not_in_panel"] == 1
    assert sum(description["mask"]["array_sites"].values()) == len(TYPED.rows) + 4


def test_each_chromosome_gets_its_own_map(run):
    rates = {}
    for directory in run.find_work_directories("BEAGLE (genome."):
        (chrom, _, _, first), (_, _, cm, last), _ = map(
            str.split, read_lines(directory / "genetic.map")
        )
        rates[chrom] = round(1e6 * float(cm) / (int(last) - int(first)), 3)
    assert rates == {"7": 2, "23": 3}


def test_no_panel_is_made_for_a_chunk_that_is_not_imputed(run):
    phased = [task for task in run.list_tasks() if task.startswith("PHASE_PANEL")]
    assert sorted(phased) == [f"PHASE_PANEL (few.chunk0001.fold0{fold})" for fold in "1234"]


def test_renamed_samples_in_another_order_are_joined_and_the_rest_listed(run):
    tables = run.get_tables("returned", "imputed", "array")
    assert {row["iqs"] for row in tables.variants} == {"1", "NA"}
    assert [int(row["pos"]) for row in tables.get_excluded("not_in_truth")] == [DUPLICATED.pos]
    excluded_samples = read_json(tables.get_path("summary.json"))["samples_left_out"]
    assert [name for names in excluded_samples.values() for name in names] == [CLEAN.samples[15]]
