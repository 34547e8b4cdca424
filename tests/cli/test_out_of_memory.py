"""A stage reports an allocation failure and writes no result."""

import resource
from pathlib import Path

import pytest

from tests.files import write_lines
from tests.stages import run_stage
from tests.vcf import format_record, make_sample_names, write_vcf

SAMPLE_COUNT = 1_000_000


@pytest.mark.no_sanitizer
@pytest.mark.parametrize(
    "command", ["mask --genotypes big.vcf --array array", "score --imputed big.vcf"]
)
def test_allocation_failure_is_reported(command):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (64 << 20, 64 << 20))

    write_vcf(
        "big.vcf", [format_record(1, ["0/1"] * SAMPLE_COUNT)], make_sample_names(SAMPLE_COUNT)
    )
    write_lines(Path("array"), ["1 1"])
    result = run_stage(
        *command.split(), "--threads", 1, "--out", "out", status=1, preexec_fn=limit_memory
    )
    assert "out of memory" in result.stderr
    assert {path.name for path in Path().glob("out.*")} <= {"out.summary.json"}
