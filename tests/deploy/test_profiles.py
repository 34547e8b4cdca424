"""What each profile resolves to. No engine or service is contacted."""

import subprocess

import pytest
from launch import NEXTFLOW, ROOT, get_version, make_environment, run_command

EXECUTORS = {
    "awsbatch": "awsbatch",
    "googlebatch": "google-batch",
    "azurebatch": "azurebatch",
    "k8s": "k8s",
}


def resolve_config(profiles, directory, *options):
    command = [NEXTFLOW, *options, "config", ROOT, "-flat", "-profile", profiles]
    lines = run_command(*command, cwd=directory, env=make_environment(None)).splitlines()
    pairs = (line.split(" = ", 1) for line in lines if " = " in line)
    return {name: value.strip("'") for name, value in pairs}


@pytest.mark.parametrize("engine", ["docker", "podman", "apptainer", "singularity"])
def test_an_engine_defaults_to_the_local_image_and_combines_with_slurm(engine, tmp_path):
    config = resolve_config(f"test,slurm,{engine}", tmp_path)
    is_oci = engine in ("docker", "podman")
    image = f"localhost/imputiq:{get_version()}" if is_oci else f"{ROOT}/build/imputiq.sif"
    assert config["process.container"] == image
    assert config[f"{engine}.enabled"] == "true"
    assert config["process.executor"] == "slurm"
    assert config["process.maxRetries"] == "3"


@pytest.mark.parametrize("profile", EXECUTORS)
def test_a_cloud_profile_takes_the_users_image(profile, tmp_path):
    # `nextflow config` takes no --container, so the parameters come from a file.
    (tmp_path / "user.config").write_text(
        "params.container = 'registry.invalid/imputiq:1'\nparams.queue = 'spot'\n"
        f"includeConfig '{ROOT}/conf/profiles.config'\n"
    )
    config = resolve_config(profile, tmp_path, "-C", "user.config")
    assert config["process.executor"] == EXECUTORS[profile]
    assert config["process.container"] == "registry.invalid/imputiq:1"


@pytest.mark.parametrize(("profile", "scope"), [("awsbatch", "aws"), ("googlebatch", "google")])
def test_lost_spot_machines_are_retried(profile, scope, tmp_path):
    config = resolve_config(profile, tmp_path)
    assert int(config[f"{scope}.batch.maxSpotAttempts"]) > 0


def test_azure_pools_scale_within_a_limit_and_are_deleted(tmp_path):
    config = resolve_config("azurebatch", tmp_path)
    assert config["azure.batch.pools.auto.autoScale"] == "true"
    assert int(config["azure.batch.pools.auto.maxVmCount"]) > 1
    assert "*" in config["azure.batch.pools.auto.vmType"]
    assert config["azure.batch.deletePoolsOnCompletion"] == "true"


def test_a_cloud_profile_without_an_image_stops_before_any_task(tmp_path):
    command = [NEXTFLOW, "run", ROOT, "-profile", "test,awsbatch"]
    process = subprocess.run(
        command, cwd=tmp_path, env=make_environment(None), capture_output=True, text=True
    )
    assert process.returncode != 0
    assert "-profile awsbatch needs --container" in process.stdout + process.stderr
    assert not list(tmp_path.glob("work/*/*/.command.run"))
