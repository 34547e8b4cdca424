"""Array file formats, and the check that an array matches the genotypes' build."""

import random
from pathlib import Path

import pytest

from tests.files import read_summary
from tests.stages import run_stage, run_tool
from tests.vcf import format_record, write_vcf

SNPS = [("A", "G"), ("C", "T"), ("G", "A"), ("T", "C"), ("A", "C"), ("C", "G")]
FOUR_SITES = [("1", 100 * (i + 1), ".", *SNPS[i]) for i in range(4)]


def sample_sites(chrom, count, mean_gap_bp):
    generator = random.Random(chrom)
    positions = sorted(generator.sample(range(1000, 1000 + count * mean_gap_bp), count))
    return [(chrom, pos, f"rs{chrom}{pos:08}", *generator.choice(SNPS)) for pos in positions]


DENSE = sample_sites("1", 12_000, 8)
SPARSE = sample_sites("1", 3000, 300)


@pytest.fixture
def run_mask():
    def run(sites, array_lines, status=0, header=()):
        records = [
            format_record(pos, "0/1 0/0", ref, alt, chrom, id) for chrom, pos, id, ref, alt in sites
        ]
        write_vcf("in.vcf", records, header=header, keys=[])
        Path("array").write_text("\n".join(array_lines) + "\n")
        arguments = ["--genotypes", "in.vcf", "--array", "array", "--out", "out"]
        return run_stage("mask", *arguments, status=status).stderr

    return run


def list_positions(sites, shift_bp=0):
    return [f"{chrom}\t{pos + shift_bp}" for chrom, pos, *_ in sites]


def get_masked_positions():
    return [
        int(pos) for pos in run_tool("bcftools", "query", "-f", r"%POS\n", "out.vcf.gz").split()
    ]


FORMATS = {
    "two allele columns": "#Columns two and three contain the chromosome and basepair position\n"
    "rsid\tchromosome\tposition\tallele1\tallele2\n"
    "rs1\t1\t100\tA\tA\nrs2\t1\t200\tC\tT\nrs3\t1\t300\t0\t0\nrs4\t1\t400\tI\tI",
    "genotype column": "# Each line has an rsid, a chromosome, a position and a call\n"
    "# rsid\tchromosome\tposition\tgenotype\n"
    "rs1\t1\t100\tAA\ni2\t1\t200\tT\nrs3\t1\t300\t--\nrs4\t1\t400\tDI",
    "spaces in a comment header": "# rsid chromosome position genotype\n"
    "rs1 1 100 AA\ni2 1 200 CT\nrs3 1 300 --",
    "repeated header": 'RSID,CHROMOSOME,POSITION,RESULT\n"rs1","1","100","GG"\n'
    'RSID,CHROMOSOME,POSITION,RESULT\n"rs2","1","200","TC"\n"rs3","1","300","--"',
    "numeric alleles": "1 a 0 100 1 2\n1 b 0 200 2 1\n1 c 0 300 0 1",
    "bases as 1 to 4": "1 a 0 100 1 3\n1 b 0 200 2 4\n1 c 0 300 3 1",
    "no alleles": "1 a 0 100 0 0\n1 b 0 200 0 0\n1 c 0 300 N N",
    "A/B in a header": "Chr,Pos,A1,A2\n1,100,A,B\n1,200,B,A\n1,300,0,B",
}


@pytest.mark.parametrize("name", FORMATS)
def test_calls_and_allele_codes_are_not_read_as_the_probes_alleles(run_mask, name):
    run_mask(FOUR_SITES, [FORMATS[name]])
    assert get_masked_positions() == [100, 200, 300]


def test_non_ascii_digits_are_not_a_placeholder(run_mask):
    lines = ["chr,pos", "1,100", "1,\uff12\uff10\uff10"]
    assert "line 3: position" in run_mask(FOUR_SITES, lines, status=2)


def test_a_in_a_file_coded_a_b_is_not_adenine(run_mask):
    run_mask(
        [("1", 100, ".", "A", "G"), ("1", 200, ".", "C", "G")], ["1 a 0 100 B A", "1 b 0 200 0 A"]
    )
    assert get_masked_positions() == [100, 200]


@pytest.mark.parametrize("header", [["Name,Chr,Position"], []])
def test_placeholder_positions_are_counted_as_unplaced(run_mask, header):
    placeholders = ["N/A", "--", "#N/A", "null", "?", "-1", "0"]
    rows = [f"p,1,{text}" for text in placeholders] + ["q,N/A,200"]
    run_mask(FOUR_SITES, [*header, "a,1,100", *rows, "b,1,300"])
    assert get_masked_positions() == [100, 300]
    assert read_summary()["counts"]["array_sites"]["unplaced"] == 8


@pytest.mark.parametrize("sites", [DENSE, SPARSE], ids=["dense", "sparse"])
def test_positions_on_another_build_are_rejected(run_mask, sites):
    array = sites[::10]
    run_mask(sites, list_positions(array))
    assert len(get_masked_positions()) == len(array)
    assert "expected by chance" in run_mask(sites, list_positions(array, 4321), status=2)
    assert "after a shift of 1" in run_mask(sites, list_positions(array, -1), status=2)


@pytest.mark.parametrize("correct_fraction", [0.15, 0.7])
@pytest.mark.parametrize("sites", [DENSE, SPARSE], ids=["dense", "sparse"])
def test_positions_shifted_over_part_of_the_region_are_rejected(run_mask, sites, correct_fraction):
    array = sites[::10]
    split = int(correct_fraction * len(array))
    lines = list_positions(array[:split]) + list_positions(array[split:], 517)
    assert "expected by chance" in run_mask(sites, lines, status=2)


def test_a_few_chance_matches_of_a_short_list_are_rejected(run_mask):
    lines = list_positions(DENSE[:2000:500]) + [f"1\t{pos}" for pos in range(20_000, 40_000, 1000)]
    assert "expected by chance" in run_mask(DENSE, lines, status=2)


def test_one_shifted_chromosome_is_reported(run_mask):
    second = sample_sites("2", 300, 300)
    lines = list_positions(SPARSE) + list_positions(second[::3], 517)
    assert "; in 2:" in run_mask(SPARSE + second, lines, status=2)


def test_a_low_match_far_above_chance_is_accepted(run_mask):
    """An exome array is mostly monomorphic in a small cohort."""
    polymorphic = [site for index, site in enumerate(SPARSE) if index % 2 or index % 40 == 0]
    run_mask(polymorphic, list_positions(SPARSE[::2]))
    assert len(get_masked_positions()) == 75


def test_a_gap_in_the_genotypes_is_not_a_shift(run_mask):
    run_mask(SPARSE[:500] + SPARSE[2500:], list_positions(SPARSE[::5]))
    assert len(get_masked_positions()) == 200


def test_a_cluster_of_clinical_probes_is_not_a_shift(run_mask):
    """A third of the probes lie in one gene, at variants that the cohort lacks."""
    probes = {pos for _, pos, *_ in SPARSE[::10] if not 400_000 < pos < 440_000}
    probes |= set(range(400_000, 440_000, 260))
    run_mask(SPARSE, [f"1\t{pos}" for pos in sorted(probes)])
    assert len(get_masked_positions()) == len(probes & {site[1] for site in SPARSE})


def test_alleles_reveal_another_build_where_every_position_has_a_snp(run_mask):
    sites = sample_sites("1", 2000, 1)
    lines = [f"1 {pos + 77} {ref} {alt}" for _, pos, _, ref, alt in sites[::5]]
    assert "the alleles differ at" in run_mask(sites, lines, status=2)


@pytest.mark.parametrize(
    ("preamble", "suffix"),
    [
        (["Name,Chr,MapInfo,GenomeBuild"], ",38"),
        (["#%genome-version=hg38", "Name,Chromosome,Physical Position"], ""),
        (["##reference=file:///data/GRCh38.fa", "ID,CHROM,POS"], ""),
        (["# We use reference assembly build 38 here", "rsid,chromosome,position"], ""),
    ],
)
def test_the_error_names_both_builds(run_mask, preamble, suffix):
    lines = preamble + [f"p,1,{pos + 4321}{suffix}" for _, pos, *_ in SPARSE[::10]]
    message = run_mask(SPARSE, lines, status=2, header=["##contig=<ID=1,length=249250621>"])
    assert "the header of array indicates GRCh38; the header of in.vcf indicates GRCh37" in message


def test_an_array_beyond_the_genotypes_is_described_by_position(run_mask):
    message = run_mask(FOUR_SITES, ["1 9000", "1 9500"], status=2)
    assert "it has no site in 1:100-400" in message and "0 sites" not in message


def remove_ids(sites):
    return [(chrom, pos, ".", ref, alt) for chrom, pos, _, ref, alt in sites]


IDS = [site[2] for site in SPARSE[::10]]


@pytest.mark.parametrize(
    ("sites", "ids", "reason"),
    [
        (SPARSE, IDS[:6] + [f"rs{n}" for n in range(300)], "too few for an array"),
        (SPARSE, IDS + [f"kgp{n}" for n in range(300)], "300 are of a naming scheme"),
        (SPARSE[:1500] + remove_ids(SPARSE[1500:]), IDS, "1500 consecutive sites up to 1:"),
    ],
    ids=["few", "vendor names", "partly annotated"],
)
def test_an_id_list_that_the_genotypes_cannot_locate_is_rejected(run_mask, sites, ids, reason):
    assert reason in run_mask(sites, ids, status=2)


def test_a_genome_wide_id_list_is_accepted_for_one_region(run_mask):
    run_mask(SPARSE, IDS + [f"rs{n}" for n in range(20_000)])
    assert len(get_masked_positions()) == len(IDS)
