"""imputiq-prepare left-align."""

import gzip
import subprocess

import pytest

from tests.files import read_lines, write_lines
from tests.stages import PrepareRun
from tests.vcf import Row, Vcf

BASES = "GATTACACACAGGCTT"


def make_row(pos, ref, alt, *calls):
    return Row("1", pos, ".", ref, alt, calls or ("0|1", "./."))


def make_vcf(*rows):
    return Vcf(["a", "b"], list(rows))


UNALIGNED = make_vcf(
    make_row(2, "A", "C,G", "1|2", "2/0"), make_row(6, "C", "T"), make_row(9, "ACA", "A")
)
ALIGNED = make_vcf(
    make_row(2, "A", "C", "1|0", "0/0"),
    make_row(2, "A", "G", "0|1", "1/0"),
    make_row(4, "TAC", "T"),
    make_row(6, "C", "T"),
)


@pytest.fixture
def run_left_align(tmp_path):
    fasta = write_lines(tmp_path / "genome.fa", [">chr1 the first", BASES, ">chrX", BASES])
    write_lines(tmp_path / "genome.fa.fai", ["chr1\t3\t0\t3\t4"])

    def run(genotypes, **options):
        options = {"genotypes": genotypes, "fasta": fasta} | options
        return PrepareRun("left-align", tmp_path / "out", **options)

    return run


def read_aligned(run):
    return Vcf.read(run.get_path("vcf.gz"))


@pytest.mark.parametrize("chrom", ["1", "chr1", "23"])
def test_indels_are_left_aligned_with_chromosome_aliases_and_a_stale_index(run_left_align, chrom):
    assert read_aligned(
        run_left_align(UNALIGNED.rename_chromosome(chrom))
    ) == ALIGNED.rename_chromosome(chrom)


def test_minimal_header_plain_gzip_and_compressed_fasta_give_the_same_result(
    run_left_align, tmp_path
):
    first, _, _, *rest = read_lines(UNALIGNED.write(tmp_path / "in.vcf"))
    (tmp_path / "in.bcf").write_bytes(gzip.compress("\n".join([first, *rest, ""]).encode()))
    subprocess.run(["bgzip", tmp_path / "genome.fa"], check=True)
    assert read_aligned(run_left_align("in.bcf", fasta="genome.fa.gz")) == ALIGNED


def test_bcf_input_gives_the_same_result(run_left_align, tmp_path):
    vcf_path = UNALIGNED.write(tmp_path / "in.vcf")
    subprocess.run(["bcftools", "view", "-Ob", "-o", tmp_path / "in.bcf", vcf_path], check=True)
    assert read_aligned(run_left_align("in.bcf")) == ALIGNED


def test_a_ref_mismatch_is_counted_and_not_modified(run_left_align):
    mismatched = make_vcf(
        make_row(0, "A", "G"), make_row(1, "G", "T"), make_row(2, "A", "T"), make_row(3, "C", "T")
    )
    run = run_left_align(mismatched)
    assert read_aligned(run) == mismatched
    assert run.get_counts("sites") == {"ref_matches": 2, "ref_differs": 2}


@pytest.mark.parametrize(
    ("genotypes", "message"),
    [
        (UNALIGNED.rename_chromosome("2"), "the FASTA lacks chromosome '2'"),
        (UNALIGNED.map(lambda row: row.replace(pos=row.pos + 1)), "at 4 of its 4 sites"),
        (make_vcf(*UNALIGNED.rows[::-1]), "not sorted"),
    ],
)
def test_mismatched_or_unsorted_input_is_rejected(run_left_align, tmp_path, genotypes, message):
    assert message in run_left_align(genotypes, status=2).stderr
    assert not (tmp_path / "out.vcf.gz").exists()


def test_a_truncated_file_is_rejected(run_left_align, tmp_path):
    compressed = subprocess.check_output(["bgzip", "-c", UNALIGNED.write(tmp_path / "in.vcf")])
    (tmp_path / "cut.vcf.gz").write_bytes(compressed[:-28])
    assert "truncated" in run_left_align("cut.vcf.gz", status=2).stderr
