"""The images that `./run image` builds. None of our programs is on the host's PATH."""

import re
from pathlib import Path

import pytest
from launch import (
    BIN,
    BUILD,
    WORKFLOWS,
    find_differences,
    get_version,
    read_trace,
    run_command,
    run_pipeline,
)

# These options let the engines start inside another container or a small virtual machine.
PODMAN_ENGINE = "--runtime runc"
PODMAN_RUN = "--pull=never --network=none --ulimit nofile=1024:1024 --ulimit nproc=4096:4096"
ENGINES = {
    "podman": f"podman.engineOptions = '{PODMAN_ENGINE}'\npodman.runOptions = '{PODMAN_RUN}'\n",
    "apptainer": "apptainer.runOptions = '--no-privs'\n",
    "singularity": "singularity.runOptions = '--no-privs'\n",
}
CLOUD_STAGING_CONFIG = "process.stageInMode = 'copy'\nprocess.scratch = true\n"


def run_in_image(script):
    podman = ["podman", *PODMAN_ENGINE.split(), "run", "--rm", *PODMAN_RUN.split()]
    podman += ["--user", "4321:4321", "--read-only", f"localhost/imputiq:{get_version()}"]
    return run_command(*podman, "bash", "-ec", script)


def test_the_image_is_under_500_mb():
    assert (BUILD / "imputiq-image.tar").stat().st_size < 500e6


def test_a_user_unknown_to_the_image_can_run_every_program():
    for program in BIN.glob("imputiq-*"):
        assert run_in_image(f"{program.name} --version") == f"{program.name} {get_version()}\n"
    assert "version 5." in run_in_image("beagle")
    assert "PLINK v2" in run_in_image("plink2 --version")


def test_the_image_records_its_versions():
    lines = run_in_image("cat /usr/share/imputiq/versions.tsv").splitlines()
    versions = dict(line.split("\t") for line in lines)
    assert versions["imputiq"] == get_version()
    assert {"beagle", "minimac4", "bcftools", "plink2"} <= versions.keys()


@pytest.mark.parametrize(
    "workflow", ["accuracy", pytest.param("ancestry", marks=pytest.mark.on_request)]
)
def test_tasks_need_only_their_declared_inputs(workflow, native, tmp_path):
    config = ENGINES["podman"] + CLOUD_STAGING_CONFIG
    results = run_pipeline(tmp_path, workflow, profiles=["podman"], config=config, binaries=None)
    assert find_differences(results, native(workflow)) == []

    wrappers = list(tmp_path.glob("work/*/*/.command.run"))
    assert len(wrappers) == len(read_trace(results))
    for wrapper in wrappers:
        (command,) = re.findall(r"podman .* run .*", wrapper.read_text())
        assert "--network=none" in command
        mounts = {Path(mount) for mount in re.findall(r'-v "?([^ ":]+)', command)}
        assert mounts <= {wrapper.parent, Path("$NXF_TASK_WORKDIR")}


@pytest.mark.on_request
@pytest.mark.parametrize(
    ("engine", "workflow"),
    [(engine, workflow) for engine in ("podman", "apptainer") for workflow in WORKFLOWS]
    + [("singularity", "ancestry")],
)
def test_an_engine_gives_the_native_tables(engine, workflow, native, tmp_path):
    results = run_pipeline(
        tmp_path, workflow, profiles=[engine], config=ENGINES[engine], binaries=None
    )
    assert find_differences(results, native(workflow)) == []
