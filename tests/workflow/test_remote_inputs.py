"""One run as on a cloud: inputs from a web server on loopback, and Google Batch's disk requests."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.files import read_table, write_lines
from tests.vcf import Vcf
from tests.workflow.pipeline import COHORT, PANEL, TYPED, PipelineRun, write_plink

QUERY = "?token=a%2Fb/../c&expires=1"
SPLIT_INDEX = len(PANEL.rows) // 2  # between the local and the remote panel file
BOOT_DISK_BYTES = 30 * 2**30
CONFIG = [
    "process.executor = 'local'",
    "process.scratch = true",
    "trace.enabled = true",
    "trace.raw = true",
    "trace.fields = 'name,disk'",
    "timeline.enabled = true",
]


class TokenHandler(SimpleHTTPRequestHandler):
    """Serves /private/ only with QUERY and, like a bucket, does not resolve '..'."""

    def do_GET(self):
        path = self.path.partition("?")[0]
        if ".." in path or (path.startswith("/private/") and self.path != path + QUERY):
            self.send_error(403)
        else:
            super().do_GET()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("remote")
    root = directory / "server"
    (root / "private").mkdir(parents=True)
    write_plink(COHORT, root / "private/cohort", "--make-pgen")
    Vcf(PANEL.samples, PANEL.rows[:SPLIT_INDEX]).write(directory / "panel1.vcf")
    Vcf(PANEL.samples, PANEL.rows[SPLIT_INDEX:]).write(root / "private/panel2.vcf")
    write_lines(root / "sheets/first eight.txt", COHORT.samples[:8])
    array = write_lines(directory / "omni.tsv", [f"20\t{row.pos}" for row in TYPED.rows])
    row = f"remote,../private/cohort.pgen{QUERY},{array},../sheets/first eight.txt"
    write_lines(root / "private/sheet.csv", ["experiment,genotypes,array,samples", row])

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(TokenHandler, directory=root)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/private"
        try:
            return PipelineRun(
                directory,
                *["-profile", "googlebatch", "-c", write_lines(directory / "local.config", CONFIG)],
                container="unused",
                input=f"{url}/sheet.csv{QUERY}",
                panel=f"panel1.vcf,{url}/panel2.vcf{QUERY}",
                imputers="minimac4",
            )
        finally:
            server.shutdown()


def test_local_and_remote_files_are_resolved(run):
    variants = run.get_tables("remote", "minimac4").variants
    assert {row["n"] for row in variants} == {"8"}
    positions = [int(row["pos"]) for row in variants]
    assert min(positions) < PANEL.rows[SPLIT_INDEX].pos < max(positions)


def test_disk_requests_grow_with_the_chunk_and_the_input_files(run):
    trace = read_table(run.results / "pipeline_info/trace.tsv")
    assert len(trace) == len(run.tasks)
    disks = {row["name"].split()[0].split(":")[-1]: row["disk"] for row in trace}
    assert int(disks["MINIMAC4"]) == BOOT_DISK_BYTES + 20 * 8 * len(PANEL.rows)
    input_bytes = sum(path.stat().st_size for path in run.directory.glob("server/*/cohort.p*"))
    assert int(disks["PLINK_TO_VCF"]) == BOOT_DISK_BYTES + 5 * input_bytes
    assert int(disks["MINIMAC4_PANEL"]) > BOOT_DISK_BYTES


def test_an_accepted_run_writes_its_timeline(run):
    assert "MINIMAC4" in (run.results / "pipeline_info/timeline.html").read_text()
    assert list(run.directory.glob(".nextflow/*.html")) == []
