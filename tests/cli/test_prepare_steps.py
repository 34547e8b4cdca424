"""imputiq-prepare study, scattered by chromosome with --step."""

import pytest

from tests.cohorts import load_example, make_males_haploid, simulate_pedigree, split_into_scaffolds
from tests.files import read_text
from tests.stages import PrepareRun, run_tool
from tests.vcf import Row, Vcf

COHORT = load_example("cohort", 8, 1_200_000)
PANEL = load_example("panel", 20, 1_200_000)
SMALL_CHUNKS = {"chunk_size": 120_000, "buffer": 5_000}


def write_file(path, vcf, is_indexed=True):
    source = vcf.write(path.with_name(f"{path.name}.source.vcf"))
    run_tool("bcftools", "view", "--no-version", source, "-o", path)
    if is_indexed:
        run_tool("bcftools", "index", path)
    return path


def make_genome(vcf):
    """Chromosomes 2, 10, X and scaffolds."""
    short = vcf.filter(lambda row: row.pos < 1_050_000)
    autosomes = [vcf.rename_chromosome(name) for name in ("2", "10")]
    return [*autosomes, make_males_haploid(vcf, 1_030_000, 10**9), split_into_scaffolds(short)]


def join_vcfs(vcfs):
    return sum(vcfs[1:], vcfs[0])


def split_study(directory, genotypes, panel, options):
    indexes = {}
    for role, paths in {"genotypes": genotypes, "panel": panel}.items():
        indexes[f"{role}_index"] = [directory / f"{role}{index}" for index in range(len(paths))]
        for prefix, path in zip(indexes[f"{role}_index"], paths, strict=True):
            PrepareRun("study", prefix, step="index", design="panel", genotypes=path)
    split = PrepareRun("study", directory / "layout", step="split", **indexes, **options)
    return split.summary["parts"]


def run_steps(directory, genotypes, panel, options):
    """Returns the parts, and the runs of assign and merge."""
    directory.mkdir()
    parts = split_study(directory, genotypes, panel, options)

    def run_step(step, name, **step_options):
        return PrepareRun(
            "study", directory / name, step=step, layout="layout", **options, **step_options
        )

    def run_parts(step, stem, **step_options):
        for part in parts:
            files = {
                "genotypes": [genotypes[index] for index in part["genotypes"]],
                "panel": [panel[index] for index in part["panel"]],
            }
            run_step(step, stem + part["name"], part=part["name"], **files, **step_options)
        return [stem + part["name"] for part in parts]

    assigned = run_step("assign", "assigned", part_result=run_parts("scan", "scan."))
    written = run_parts("write", "s.", decisions="assigned")
    return parts, assigned, run_step("merge", "s", decisions="assigned", part_result=written)


def drop_keys(value, keys):
    if isinstance(value, list):
        return [drop_keys(item, keys) for item in value]
    if isinstance(value, dict):
        return {key: drop_keys(item, keys) for key, item in value.items() if key not in keys}
    return value


def compare_with_one_task(directory, genotypes, panel=(), **options):
    options = SMALL_CHUNKS | options
    expected = PrepareRun(
        "study",
        directory / "s",
        genotypes=genotypes,
        panel=list(panel),
        no_chunk_files=True,
        **options,
    )
    parts, assigned, merged = run_steps(directory / "steps", genotypes, panel, options)
    assert assigned.read_table("people.tsv") == expected.read_table("people.tsv")
    for suffix in "sites.tsv.gz", "site_list.vcf.gz" if "site_list" in options else "cohort.vcf.gz":
        assert read_text(merged.get_path(suffix)) == read_text(expected.get_path(suffix))
    file_keys = {"part", "parts", "cohort", "cohort_bytes"}
    assert drop_keys(merged.plan, file_keys) == drop_keys(expected.plan, file_keys)
    run_keys = {"settings", "outputs"}
    assert drop_keys(merged.summary, run_keys) == drop_keys(expected.summary, run_keys)
    part_rows = [row for part in parts for row in merged.read_vcf(f"{part['name']}.cohort").rows]
    assert part_rows == expected.read_vcf("cohort").rows
    return parts, merged


def test_one_chromosome_decides_the_strand_and_call_rate_of_all(tmp_path):
    chromosomes = make_genome(COHORT.join_samples(PANEL.select_samples([4], ["renamed"])))
    chromosomes[1] = chromosomes[1].map(
        lambda row: (row.flip_strand() if row.is_snp and row.pos % 3 == 0 else row).map_calls(
            lambda index, call: "./." if index == 2 else call
        )
    )
    genotypes = [
        write_file(tmp_path / f"c{index}.vcf.gz", vcf, is_indexed=False)
        for index, vcf in enumerate(chromosomes)
    ]
    panel = write_file(tmp_path / "panel.bcf", join_vcfs(make_genome(PANEL)))
    parts, merged = compare_with_one_task(
        tmp_path, genotypes[::-1], [panel], design="panel", min_call_rate=0.9
    )
    assert [(part["genotypes"], part["panel"]) for part in parts] == [
        ([index], [0]) for index in (3, 2, 0, 1)
    ]
    first_part = merged.read_vcf("part001.cohort")
    assert not any(row.is_ambiguous for row in first_part.rows)
    assert COHORT.samples[2] not in first_part.samples
    assert merged.summary["removed_from_panel"] == [PANEL.samples[4]]

    (chunk, *_) = (chunk for chunk in merged.plan["chunks"] if chunk.get("chrom") == "X")
    assert chunk["cohort"] == "s.part004.cohort.vcf.gz"


def test_relatives_are_found_from_the_markers_of_all_parts(tmp_path):
    pedigree = simulate_pedigree()
    rows = [row.replace(chrom=str(1 + index // 1000)) for index, row in enumerate(pedigree.rows)]
    cohort = write_file(tmp_path / "cohort.vcf.gz", Vcf(pedigree.samples, rows))
    parts, merged = compare_with_one_task(
        tmp_path, [cohort], design="loo", site_list=True, chunk_size=10**8
    )
    assert (len(parts), merged.summary["folds"]) == (3, 28)
    positions = run_tool("bcftools", "query", "-f", "%POS\n", merged.get_path("site_list.vcf.gz"))
    assert positions.split() == [str(row.pos) for row in rows]


def test_the_chromosomes_of_a_file_without_an_index_share_a_part(tmp_path):
    two, ten, x, _ = make_genome(COHORT.map(Row.erase_phase))
    three = two.rename_chromosome("3")
    genotypes = [
        write_file(tmp_path / "a.vcf.gz", ten + two, is_indexed=False),
        write_file(tmp_path / "b.vcf.gz", x + three),
    ]
    parts, _ = compare_with_one_task(tmp_path, genotypes, design="folds", folds=2)
    assert [part["genotypes"] for part in parts] == [[0, 1], [1]]


@pytest.mark.parametrize(
    "options, message",
    [
        ({"step": "sort"}, "is not index, split"),
        ({"step": "split", "region": "2"}, "does not go with --region"),
        ({"step": "scan", "layout": "layout", "part": "part009"}, "has no --part"),
        ({"step": "scan", "layout": "layout", "part": "part001"}, "needs 1 files of --genotypes"),
        ({"step": "assign", "layout": "layout"}, "0 times, for 1 parts"),
        ({"step": "assign", "layout": "genotypes0"}, "not the expected step's result"),
    ],
)
def test_a_step_rejects_the_wrong_inputs(tmp_path, options, message):
    split_study(tmp_path, [COHORT.write(tmp_path / "cohort.vcf")], [], {"design": "loo"})
    run = PrepareRun("study", tmp_path / "out", design="loo", status=2, **options)
    assert message in run.stderr
