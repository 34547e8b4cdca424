"""imputiq-prepare watch and programs: detection of imputer failures and versions."""

import os
import resource
import shutil
import signal
import subprocess

import pytest

from tests.cohorts import is_on_omni, load_example
from tests.files import write_lines
from tests.stages import PrepareRun
from tests.vcf import Row

COHORT = load_example("cohort", 4, 1_100_000)
SITE_COUNT = len(COHORT.rows)


@pytest.fixture
def run_watch(tmp_path):
    compressed = subprocess.check_output(["bgzip", "-c", COHORT.write(tmp_path / "whole.vcf")])
    (tmp_path / "whole.vcf.gz").write_bytes(compressed)

    def run(script, status=1, **options):
        options = {"result": "whole.vcf.gz", "sites": SITE_COUNT, "people": 4} | options
        return PrepareRun(
            "watch", tmp_path / "w", "--", "sh", "-c", script, status=status, **options
        )

    return run


def test_a_complete_result_passes_and_the_command_is_recorded(run_watch):
    run = run_watch("echo working", status=0)
    assert run.get_counts("sites") == {"written": SITE_COUNT}
    assert run.summary["command"] == "sh -c echo working"


@pytest.mark.parametrize(
    ("script", "options", "message"),
    [
        ("true", {"sites": SITE_COUNT + 1}, f"wrote only {SITE_COUNT} of {SITE_COUNT + 1} sites"),
        ("true", {"people": 5}, "wrote 4 of 5 samples"),
        ("rm whole.vcf.gz", {}, "wrote an incomplete result"),
        ("truncate -s -28 whole.vcf.gz", {}, "wrote an incomplete result"),
        ("exit 3", {}, "failed with exit status 3"),
        ("kill -ABRT $$", {}, "failed with exit status 134"),
        ("echo 'Error: bad map'", {}, "failed: Error: bad map"),
        ("echo 'Exception in thread main'; sleep 600", {}, "failed: Exception in thread main"),
        ("printf 'a\\nb\\nbad CHROM\\n\\nTerminating program.'", {}, "b; bad CHROM; Terminating"),
        ("sleep 600", {"idle_seconds": 1}, "hung"),
    ],
)
def test_a_failure_is_reported_and_not_retried(run_watch, script, options, message):
    assert message in run_watch(script, **options).stderr


@pytest.mark.parametrize("script", ["kill -KILL $$", "echo java.lang.OutOfMemoryError; sleep 600"])
def test_out_of_memory_exits_with_a_retry_status(run_watch, script):
    assert "memory" in run_watch(script, status=137).stderr


def test_real_beagle_on_an_unphased_panel_is_stopped(run_watch, tmp_path):
    load_example("panel", 10, 1_100_000).map(Row.erase_phase).write(tmp_path / "panel.vcf")
    COHORT.filter(is_on_omni).write(tmp_path / "target.vcf")
    run = run_watch("beagle gt=target.vcf ref=panel.vcf out=imputed", result="imputed.vcf.gz")
    assert "unphased or missing genotype" in run.stderr


def test_a_panel_that_minimac4_failed_to_index_is_detected(tmp_path):
    load_example("panel", 10, 1_100_000).write(tmp_path / "panel.vcf")
    compress = ["--", "minimac4", "--compress-reference", "panel.vcf", "--output", "panel.msav"]
    PrepareRun("watch", tmp_path / "w", *compress, result="panel.msav")
    size_limit = (tmp_path / "panel.msav").stat().st_size - 100

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, size_limit))

    run = PrepareRun(
        "watch",
        tmp_path / "w",
        *compress,
        result="panel.msav",
        preexec_fn=limit_file_size,
        status=1,
    )
    # Whether Minimac4 reports it depends on the C++ library that it runs with.
    assert "could not append S1R index" in run.stderr or "lacks its index" in run.stderr


def test_a_panel_without_its_index_is_rejected_regardless_of_the_log(run_watch, tmp_path):
    assert "panel.msav lacks its index" in run_watch("true", result="panel.msav").stderr
    (tmp_path / "panel.msav").write_bytes(bytes(4096))
    assert "panel.msav lacks its index" in run_watch("true", result="panel.msav").stderr


def test_impute2_is_validated_by_its_summary(run_watch, tmp_path):
    options = {"result": "out", "impute2_summary": "out_summary", "sites": 1, "people": 2}
    write_lines(tmp_path / "out", ["--- rs1 10 A G 1 0 0 0 1 0"])
    assert "wrote an incomplete result" in run_watch("true", **options).stderr
    write_lines(tmp_path / "out_summary", ["There are no SNPs in the imputation interval."])
    assert "no SNPs in the imputation interval" in run_watch("true", **options).stderr
    write_lines(tmp_path / "out_summary", ["-Output file", " --1 type 0 SNPs"])
    assert run_watch("true", status=0, **options).get_counts("sites") == {"written": 1}
    write_lines(tmp_path / "out", ["--- rs1 10 A G 1 0 0 0"])
    assert "did not write all 2 samples" in run_watch("true", **options).stderr


def test_installed_imputers_are_recorded(tmp_path):
    run = PrepareRun("programs", tmp_path / "p", imputer=["beagle", "minimac4"])
    text = run.get_path("versions.json").read_text()
    assert '"beagle": "5.' in text and '"minimac4": "4.1.' in text


@pytest.mark.parametrize("imputers", [["builtin"], ["builtin", "minimac4"]])
def test_beagle_is_required_unless_builtin_is_the_only_imputer(tmp_path, imputers):
    text = (
        PrepareRun("programs", tmp_path / "p", imputer=imputers)
        .get_path("versions.json")
        .read_text()
    )
    assert ('"beagle"' in text) == ("minimac4" in imputers)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "beagle could not be started"),
        ("echo 'beagle.27Jan18.7e1.jar (version 4.1)'", "beagle is version 4.1, and 5.x is needed"),
    ],
)
def test_a_missing_or_old_imputer_is_rejected(tmp_path, script, message):
    if script:
        write_lines(tmp_path / "beagle", [f"#!{shutil.which('sh')}", script]).chmod(0o755)
    environment = os.environ | {"PATH": str(tmp_path)}
    run = PrepareRun("programs", tmp_path / "p", imputer="beagle", env=environment, status=2)
    assert message in run.stderr
