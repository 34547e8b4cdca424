"""Input at a documented limit is accepted; beyond it, rejected within CPU and memory limits."""

import gzip
import struct

import pytest

from tests.stages import run_stage

RESOURCE_LIMITS = ["prlimit", f"--as={1536 << 20}", "--cpu=60"]
COLUMNS = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"

# For each VCF reader, a command that reads its last argument with it.
READERS = {"genotypes": "mask --array sites.txt --genotypes", "imputed": "score --imputed"}

pytestmark = pytest.mark.no_sanitizer
each_reader = pytest.mark.parametrize("reader", READERS.values(), ids=READERS.keys())


def make_vcf(samples=2, alleles=2, pos=100):
    alts = ["C"] + ["A" + "T" * length for length in range(1, alleles - 1)]
    names = "".join(f"\ts{index}" for index in range(samples))
    record = f"1\t{pos}\t.\tA\t{','.join(alts)}\t.\t.\t.\tGT" + "\t0|1" * samples
    return f"{COLUMNS}{names}\n{record}\n".encode()


def make_oversized_line(start):
    """4 GiB without a newline, as gzip members."""
    return gzip.compress(start) + gzip.compress(b"A" * (16 << 20)) * 256


def make_bcf(header_lines, record):
    text = f"##fileformat=VCFv4.2\n{header_lines}{COLUMNS.splitlines()[1]}\ts\n\0".encode()
    return b"BCF\2\2" + struct.pack("<I", len(text)) + text + record


@pytest.fixture
def run_with_limits(tmp_path):
    (tmp_path / "sites.txt").write_text("1\t100\n1\t4000000000\n")
    (tmp_path / "small.vcf").write_bytes(make_vcf())

    def run_with_limits(command, content, status=2):
        (tmp_path / "input").write_bytes(content)
        arguments = [*command.split(), "input", "--threads", 1, "--out", "out/r"]
        return run_stage(*arguments, status=status, wrapper=RESOURCE_LIMITS)

    return run_with_limits


@each_reader
@pytest.mark.parametrize(
    ("name", "limit"), [("samples", 2_000_000), ("alleles", 1_000), ("pos", 4_000_000_000)]
)
def test_the_limit_is_accepted_and_one_more_is_rejected(reader, name, limit, run_with_limits):
    run_with_limits(reader, make_vcf(**{name: limit}), status=0)
    result = run_with_limits(reader, make_vcf(**{name: limit + 1}))
    assert f"limit of {limit}" in result.stderr


@pytest.mark.parametrize(
    ("command", "start"),
    [
        *((reader, start) for reader in READERS.values() for start in (b"##", make_vcf())),
        ("mask --genotypes small.vcf --array", b"1\t100\n"),
        ("mask --genotypes small.vcf --array sites.txt --samples", b"s0\n"),
        ("score --imputed small.vcf --truth small.vcf --ancestry", b"#"),
        ("bin --variants", b"#chrom"),
    ],
    ids=lambda value: value.split()[-1] if isinstance(value, str) else str(len(value)),
)
def test_an_oversized_line_is_rejected(command, start, run_with_limits):
    result = run_with_limits(command, make_oversized_line(start))
    assert "input: a record is longer than the limit of 256 MiB" in result.stderr


@each_reader
@pytest.mark.parametrize(
    "content",
    [
        b"BCF\2\2\xff\xff\xff\xff##",
        make_bcf("##contig=<ID=1>\n", struct.pack("<II", 0xFFFFFFFF, 0xFFFFFFFF)),
        make_bcf("##contig=<ID=1,IDX=2000000000>\n", b""),
    ],
    ids=["header size", "record size", "dictionary index"],
)
def test_an_oversized_bcf_length_field_is_not_allocated(reader, content, run_with_limits):
    result = run_with_limits(reader, content)
    assert "error: input: " in result.stderr


def test_more_than_ten_ancestries_are_rejected(run_with_limits, tmp_path):
    (tmp_path / "panel.vcf").write_bytes(make_vcf(samples=110))
    labels = "".join(f"s{index}\tP{index % 11}\n" for index in range(110))
    result = run_with_limits(
        "switch --genotypes small.vcf --reference panel.vcf --populations", labels.encode()
    )
    assert "2 to 10" in result.stderr
