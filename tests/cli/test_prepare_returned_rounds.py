"""imputiq-prepare rounds --returned recovers the rounds of an earlier upload."""

import pytest

from tests.cohorts import is_on_omni, load_example
from tests.stages import PrepareRun
from tests.vcf import Row, Vcf, format_record, write_vcf

TYPED = load_example("cohort", 6, 1_300_000).filter(is_on_omni).map(Row.erase_phase)
ROUND_COUNT = 3
IMP_HEADER = '##INFO=<ID=IMP,Number=0,Type=Flag,Description="Imputed marker">'


def write_returned_files(directory, uploaded_rows, has_flags=True):
    """Imputer output for all cohort sites. The first call is wrong wherever a site was imputed."""
    paths = []
    for round_index in range(ROUND_COUNT):
        held_out = uploaded_rows[round_index::ROUND_COUNT]
        records = []
        for row in TYPED.rows:
            is_imputed = row in held_out or row not in uploaded_rows
            calls = list(row.calls)
            if is_imputed:
                calls[0] = "0/0" if calls[0] == "0/1" else "0/1"
            info = "IMP" if is_imputed and has_flags else "."
            records.append(format_record(row.pos, calls, row.ref, row.alt, "chr20", info=info))
        path, header = directory / f"round_{round_index + 1}.vcf", [IMP_HEADER] * has_flags
        paths.append(write_vcf(path, records, TYPED.samples, header, keys=["GT"]))
    return paths


def run_rounds(directory, returned, typed=TYPED, **options):
    rounds = {"rounds": len(returned), "returned_round": list(range(1, len(returned) + 1))}
    return PrepareRun(
        "rounds", directory / "h", typed=typed, returned=returned, **rounds, **options
    )


def get_held_out_rows(run, rows, round_index):
    retained = run.read_vcf(f"round_0{round_index + 1}").rows
    return [row for row in rows if row not in retained]


@pytest.mark.parametrize("has_flags", [True, False])
def test_a_subset_of_the_uploaded_sites_keeps_its_rounds(tmp_path, has_flags):
    subset = Vcf(TYPED.samples, TYPED.rows[4:20] + TYPED.rows[21:]).select_samples([3, 0, 1])
    run = run_rounds(tmp_path, write_returned_files(tmp_path, TYPED.rows, has_flags), subset)
    for round_index in range(ROUND_COUNT):
        held_out = {row.key for row in TYPED.rows[round_index::ROUND_COUNT]}
        expected = [row for row in subset.rows if row.key in held_out]
        assert get_held_out_rows(run, subset.rows, round_index) == expected


def test_sites_that_the_server_dropped_are_held_out_once(tmp_path):
    uploaded = TYPED.rows[:10] + TYPED.rows[41:]
    run = run_rounds(tmp_path, write_returned_files(tmp_path, uploaded))
    assert get_held_out_rows(run, uploaded, 1) == uploaded[1::ROUND_COUNT]
    assert sum(run.get_counts("sites").values()) == len(TYPED.rows)


@pytest.mark.parametrize("has_flags", [True, False])
@pytest.mark.parametrize("uploaded", [TYPED.rows[:40], TYPED.rows[40:]])
def test_a_region_wider_than_the_upload_is_rejected(tmp_path, uploaded, has_flags):
    returned = write_returned_files(tmp_path, uploaded, has_flags)
    assert "typed in none of the returned" in run_rounds(tmp_path, returned, status=2).stderr
    run_rounds(tmp_path, returned, region=f"20:{uploaded[0].pos}-{uploaded[-1].pos}")


def test_fewer_rounds_than_the_upload_are_rejected(tmp_path):
    run = run_rounds(tmp_path, write_returned_files(tmp_path, TYPED.rows)[:2], status=2)
    assert f"20:{TYPED.rows[2].pos} is flagged as typed in all 2 returned rounds" in run.stderr
