import gzip
from pathlib import Path

import pytest

from tests.cli.imputed_cohort import ImputedCohort
from tests.files import read_summary, write_lines
from tests.stages import run_stage, run_tool
from tests.vcf import format_record, make_sample_names, write_vcf

CALLS = "0|0 1|0 1|1"
GENOTYPES = [
    format_record(100, CALLS, id="rs1"),
    format_record(100, CALLS, alt="AT", id="rs9"),
    format_record(200, CALLS, id="rs2"),
    format_record(300, CALLS, "C", "T", id="rs3;rs33"),
    format_record(400, CALLS, id="rs4"),
]

ILLUMINA = """Illumina, Inc.,,,,,
[Heading],,,,,,
Loci Count ,5,,,,,
[Assay],,,,,,
IlmnID,Name,SNP,Chr,MapInfo,RefStrand,Intensity_Only
a,rs1,[T/C],1,100,-,0
b,rs3,[T/C],1,300,+,0
c,cnv,[A/G],1,200,+,1
d,lost,[A/G],0,0,+,0
e,indel,[I/D],1,400,+,0
[Controls],,,,,,
0027630314:0027630314,Staining,Red,DNP (High)
"""
ARRAYS = {
    "positions": "1\t300\n1\t100\n",
    "old mac": "chr,pos\r1,100\r1,300\r",
    "pandas": "chr,pos\n1.0,100.0\n1.0,300.0\nNaN,NaN\n",
    "loci": "chr1:100\nchr1:300\n",
    "loci with alleles": "1:100:A:G\n1:300:C:T\n1:400:A:C\n",
    "named columns": "Array v2\n\nPosition;SNP Name;Chromosome\n100;rs1;1\n;;\n300;rs3;1\n",
    "spreadsheet": '\ufeff"CHR","POS"\r\n"1","1e+02"\r\n"1","300"\r\n',
    "spaces": "my array\n  1   100\n1\t300\n",
    "id first": "rs1 1 100\nrs3 1 300\n",
    "position twice": "1\t100\t100\n1\t300\t300\n",
    "bed": "track name=array\nchr1\t99\t100\trs1\nchr1\t250\t300\trs3\n",
    "bim": "1\trs1\t0\t100\tA\tG\n1\trs3\t0.5\t300\t0\tC\n1\trs4\t0\t400\tA\tC\n",
    "plink map": "1 rs1 0 100\n1 rs3 0.1 300\n",
    "pvar": "##fileformat=PVARv1.0\n#CHROM\tPOS\tID\tREF\tALT\n"
    "1\t100\t.\tA\tC,G\n1\t300\t.\tC\tT\n",
    "vcf": "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    "1\t300\t.\tC\tT\t.\t.\t.\n1\t100\t.\tG\tA\t.\t.\t.\n",
    "strand": "rs1\t1\t100\t100\t+\tAG\nrs3\t1\t300\t99.2\t-\tAG\n",
    "ucsc": "585\tchr1\t99\t100\trs1\t0\t+\tA/G\n585\tchr1\t299\t300\trs3\t0\t?\tC/T\n",
    "illumina": ILLUMINA,
    "affymetrix": '#%genome-version=hg19\n"Probe Set ID","dbSNP RS ID","Chromosome",'
    '"Physical Position","Strand","Allele A","Allele B","Gene"\n'
    '"AX-1","rs1","1","100","+","A","G","a, b;c"\n"AX-2","rs3","1","300","-","A","G","x;y"\n'
    '"AX-3","---","---","---","---","A","G","x;y"\n"AX-4","rs4","1","400","+","-","G","---"\n',
    "rsids": "SNP\nrs1\nRS33\nrs777\n",
}


@pytest.fixture
def run_mask():
    write_vcf("in.vcf", GENOTYPES)
    write_lines("array", ["1 100", "1 300"])

    def run(*arguments, genotypes="in.vcf", status=0):
        return run_stage(
            "mask",
            "--genotypes",
            genotypes,
            "--array",
            "array",
            *arguments,
            "--out",
            "out",
            status=status,
        )

    return run


def query_masked(fields=r"%POS %ALT[ %GT]\n"):
    return run_tool("bcftools", "query", "-f", fields, "out.vcf.gz").splitlines()


@pytest.mark.parametrize("encode", [bytes, gzip.compress])
@pytest.mark.parametrize("format", ARRAYS)
def test_every_array_format_keeps_the_same_sites_and_erases_phase(run_mask, format, encode):
    Path("array").write_bytes(encode(ARRAYS[format].encode()))
    run_mask()
    assert query_masked() == ["100 G 0/0 0/1 1/1", "300 T 0/0 0/1 1/1"]
    assert read_summary()["counts"]["sites"] == {"kept": 2, "not_on_array": 3}


def test_unusable_manifest_rows_and_density_are_counted(run_mask):
    Path("array").write_text(
        ILLUMINA.replace("[Controls]", "f,x,[A/G],1,150,+,0\ng,y,[A/G],2,1,+,0\n[Controls]")
    )
    run_mask()
    assert read_summary()["counts"]["array_sites"] == {
        "found": 2,
        "absent_from_genotypes": 1,
        "beyond_genotypes": 1,
        "control": 1,
        "intensity_only": 1,
        "unplaced": 1,
        "symbolic_allele": 1,
    }
    assert read_summary()["array"]["sites_per_mb"] == pytest.approx(2e6 / 301)


@pytest.mark.parametrize("suffix", ["vcf.gz", "bcf"])
def test_calls_equal_those_that_bcftools_reads(run_mask, suffix):
    cohort = ImputedCohort.simulate(40, sites=900, samples=131, missing=0.01)
    write_vcf(f"in.{suffix}", cohort.format_truth_records())
    write_lines("array", [f"1\t{pos}" for pos in cohort.positions[::3]])
    write_lines("keep", make_sample_names(131)[1::2])
    run_mask(
        "--samples", "keep", "--region", "1:2000-80000", "--threads", 3, genotypes=f"in.{suffix}"
    )
    expected = run_tool(
        "bcftools",
        "query",
        "-T",
        "array",
        "-i",
        "POS>=2000 && POS<=80000",
        "-S",
        "keep",
        "-f",
        r"%POS %ALT[ %GT]\n",
        f"in.{suffix}",
    )
    assert query_masked() == expected.replace("|", "/").replace("1/0", "0/1").splitlines()
    assert run_tool("tabix", "out.vcf.gz", "1:2200-2200").startswith("1\t2200\trs2200")


def test_sites_only_writes_the_same_sites_and_counts_without_samples(run_mask):
    run_mask()
    expected = query_masked(r"%POS %ID %REF %ALT\n"), read_summary()["counts"]["array_sites"]
    lines = Path("in.vcf").read_text().splitlines()
    write_lines("sites.vcf", ["\t".join(line.split("\t")[:8]) for line in lines])
    run_mask("--sites-only", genotypes="sites.vcf")
    sites = query_masked(r"%POS %ID %REF %ALT\n")
    assert (sites, read_summary()["counts"]["array_sites"]) == expected
    assert run_tool("tabix", "out.vcf.gz", "1:100-100") == "1\t100\trs1\tA\tG\t.\t.\t.\n"
    assert run_tool("bcftools", "query", "-l", "out.vcf.gz") == ""


def test_missing_calls_keep_each_samples_ploidy(run_mask):
    write_vcf(
        "in.vcf",
        [format_record(100, ". . ./1", chrom="X"), format_record(300, "1 0|1 0/0", chrom="X")],
    )
    write_lines("array", ["23 100", "25 300"])
    run_mask()
    assert query_masked() == ["100 G . ./. ./.", "300 G 1 0/1 0/0"]


def test_a_stale_index_and_an_undeclared_gt_are_tolerated(run_mask):
    write_vcf("in.vcf.gz", [format_record(9, CALLS, chrom="2")])
    run_tool("tabix", "in.vcf.gz")
    write_lines(
        "in.vcf.gz",
        [line for line in Path("in.vcf").read_text().splitlines() if "<ID=GT" not in line],
    )
    run_mask("--region", "1", genotypes="in.vcf.gz")
    assert len(query_masked()) == 2


def test_positions_beyond_a_tbi_get_a_csi(run_mask):
    write_vcf("in.vcf", [format_record(800_000_000, CALLS)])
    write_lines("array", ["1 800000000"])
    run_mask()
    assert run_tool("tabix", "out.vcf.gz", "1:799999999-800000001").split()[1] == "800000000"


@pytest.mark.parametrize(
    "text",
    [
        "S2\nS0\n",
        "Cases of 2024\n\nSample ID\r\nS0\r\nS2\r\nS0\r\n",
        "F1 S0\nF2 S2\n",
        '"id";"age"\n"S0";4\n"S2";5\n',
    ],
)
def test_sample_list_layouts(run_mask, text):
    Path("keep").write_text(text)
    assert run_mask("--samples", "keep").stderr == ""
    assert query_masked(r"[%SAMPLE ]\n")[0] == "S0 S2 "
    assert read_summary()["counts"]["samples"] == {"kept": 2, "not_listed": 1}


def test_a_low_call_rate_is_reported_and_dropped_on_request(run_mask):
    write_vcf("in.vcf", [format_record(100, "./. 0/1 0/0"), format_record(300, CALLS)])
    assert "'S0'" in run_mask().stderr
    assert query_masked()[0] == "100 G ./. 0/1 0/0"
    run_mask("--min-call-rate", 0.9)
    assert query_masked() == ["100 G 0/1 0/0", "300 G 0/1 1/1"]
    assert read_summary()["counts"]["samples"] == {"kept": 2, "low_call_rate": 1}


@pytest.mark.parametrize(
    "text, message",
    [
        ("1 99\n1 199\n1 299\n", "3 sites match after a shift of 1"),
        ("2 100\n", "it has no site on chromosome '1' there, and lists '2'"),
        ("chr,pos\n1,100\nabout 1,300\n", "line 3: 'about 1' is not the name of a chromosome"),
        ("rs7\nrs8\n", "none of its 2 IDs is in in.vcf"),
        ("chr,pos\n1,100\n1,3.00E+02\n", "line 3: position '3.00E+02' is not an integer"),
        ("one two\nthree four\n", "the array's format is not recognised"),
        ("1\t100\n".encode("utf-16").decode("latin-1"), "not UTF-8 text"),
    ],
)
def test_mismatched_or_malformed_arrays_are_rejected(run_mask, text, message):
    Path("array").write_text(text, "latin-1")
    assert message in run_mask(status=2).stderr
    assert not Path("out.vcf.gz").exists()


def test_chance_matches_in_dense_sequence_are_not_an_array(run_mask):
    write_vcf("in.vcf", [format_record(pos, CALLS) for pos in range(1, 3000, 4)])
    write_lines("array", [f"1 {pos}" for pos in range(1, 3000, 7)])
    assert "one genome build" in run_mask(status=2).stderr
