"""Both workflows on a real Slurm, with one job cancelled while it runs."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from launch import find_differences, read_trace, run_pipeline
from slurm import start_cluster, wait_until

pytestmark = pytest.mark.on_request

# The first attempt of one process waits, so that it is surely running when it is cancelled.
CONFIG = """
executor.pollInterval = '500ms'
trace.fields = 'name,status,exit,attempt,queue,time'
trace.raw = true
process {{
    withName: {process} {{
        beforeScript = {{ task.attempt == 1 ? 'touch {started}; sleep 600 & wait' : '' }}
    }}
}}
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("slurm"), os.cpu_count(), 8000) as cluster:
        yield cluster


def cancel_job(cluster, process):
    jobs = cluster.run_command("squeue", "--noheader", "--states=running", "--format=%i %j")
    (job,) = [line.split()[0] for line in jobs.splitlines() if f"_{process}_" in line]
    cluster.run_command("scancel", job)


@pytest.mark.parametrize(
    ("workflow", "process"), [("accuracy", "BEAGLE"), ("ancestry", "FIT_ANCESTRY")]
)
def test_a_cancelled_job_is_retried(workflow, process, cluster, native, tmp_path):
    started = tmp_path / "started"
    config = CONFIG.format(process=process, started=started)
    with ThreadPoolExecutor() as executor:
        future = executor.submit(
            run_pipeline,
            *(tmp_path, workflow, "--queue", "genomics"),
            profiles=["slurm"],
            config=config,
            env=cluster.env,
        )
        wait_until(
            lambda: started.exists() or future.done(), "the job to start", timeout_seconds=600
        )
        if not future.done():
            cancel_job(cluster, process)
        results = future.result()

    assert find_differences(results, native(workflow)) == []
    assert {task["queue"] for task in read_trace(results)} == {"genomics"}
    first, second = [task for task in read_trace(results) if f":{process} " in task["name"]]
    assert (first["status"], first["exit"]) == ("FAILED", "143")
    assert (second["status"], second["attempt"]) == ("COMPLETED", "2")
    assert int(second["time"]) == 2 * int(first["time"])


def test_a_job_that_ends_without_an_exit_status_is_retried(cluster, native, tmp_path):
    config = """
    executor { pollInterval = '500ms'; queueStatInterval = '2s'; exitReadTimeout = '5s' }
    process {
        withName: FIT_ANCESTRY { beforeScript = { task.attempt == 1 ? 'kill -KILL $$' : '' } }
    }
    """
    options = ("ancestry", "--queue", "genomics")
    results = run_pipeline(tmp_path, *options, profiles=["slurm"], config=config, env=cluster.env)
    assert find_differences(results, native("ancestry")) == []
    attempts = [task for task in read_trace(results) if ":FIT_ANCESTRY " in task["name"]]
    assert [task["exit"] for task in attempts] == ["-", "0"]
