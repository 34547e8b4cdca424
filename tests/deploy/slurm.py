"""A real one-node Slurm, run from a scratch directory and listening on loopback alone."""

import getpass
import os
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

CONFIG_TEMPLATE = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={directory}/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
StateSaveLocation={directory}/state
SlurmdSpoolDir={directory}/spool
SlurmctldPidFile={directory}/slurmctld.pid
SlurmdPidFile={directory}/slurmd.pid
NodeName={host} NodeAddr=127.0.0.1 CPUs={cpus} RealMemory={memory_mb}
PartitionName=genomics Nodes=ALL State=UP
"""


def wait_until(condition, description, timeout_seconds=120):
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {description}"
        time.sleep(0.2)
    return value


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Cluster:
    def __init__(self, directory):
        self.env = {"SLURM_CONF": str(directory / "slurm.conf")}

    def run_command(self, *arguments):
        process = subprocess.run(
            arguments, env=os.environ | self.env, capture_output=True, text=True
        )
        return process.stdout.strip()


@contextmanager
def start_daemon(command, directory, env):
    with (
        open(directory / f"{command[0]}.log", "w") as log,
        subprocess.Popen(command, env=os.environ | env, stdout=log, stderr=log) as process,
    ):
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def start_cluster(directory, cpus, memory_mb):
    cluster = Cluster(directory)
    (directory / "slurm.conf").write_text(
        CONFIG_TEMPLATE.format(
            host=socket.gethostname().split(".")[0],
            user=getpass.getuser(),
            controller_port=find_free_port(),
            node_port=find_free_port(),
            directory=directory,
            cpus=cpus,
            memory_mb=memory_mb,
        )
    )
    key = directory / "munge.key"
    key.touch(mode=0o600)
    key.write_bytes(os.urandom(128))
    munged = ["munged", "--foreground", "--force", f"--key-file={key}"]
    munged += [f"--socket={directory}/munge.socket"]
    munged += [f"--{name}-file={directory}/munge.{name}" for name in ("pid", "seed")]
    with ExitStack() as daemons:
        daemons.enter_context(start_daemon(munged, directory, cluster.env))
        wait_until((directory / "munge.socket").exists, "munged")
        daemons.enter_context(start_daemon(["slurmctld", "-D"], directory, cluster.env))
        daemons.enter_context(start_daemon(["slurmd", "-D"], directory, cluster.env))
        wait_until(lambda: cluster.run_command("sinfo", "-h", "-o", "%T") == "idle", "the node")
        yield cluster
