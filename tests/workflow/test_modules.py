"""Another pipeline can import every module, since each declares all that it uses."""

import re
import shutil
import subprocess

from tests.paths import ROOT
from tests.workflow.pipeline import NEXTFLOW, make_environment

MODULES = {path.relative_to(ROOT): path.read_text() for path in ROOT.glob("modules/**/*.nf")}


def test_modules_use_no_parameter_and_no_meta_key_but_id():
    for path, text in MODULES.items():
        assert re.findall(r"\bparams\b|publishDir|\bmeta[.[](?!id\b)\w*", text) == [], path
    assert not re.search(r"\bmeta\b", (ROOT / "conf/base.config").read_text())


def test_every_module_can_be_imported_and_called(tmp_path):
    shutil.copytree(ROOT / "modules", tmp_path / "modules")
    names, includes, calls = [], [], []
    for path, text in MODULES.items():
        for name, inputs in re.findall(r"^process (\w+) .*?input:(.*?)output:", text, re.M | re.S):
            input_count = len(re.findall(r"^    \w", inputs, re.M))
            names.append(name)
            includes.append(f"include {{ {name} }} from './{path}'")
            calls.append(f"{name}({', '.join(['channel.empty()'] * input_count)})")
    assert len(names) == len(MODULES) - 1  # command_line.nf has only functions
    (tmp_path / "main.nf").write_text("\n".join([*includes, "workflow {", *calls, "}"]))
    subprocess.run([NEXTFLOW, "run", "main.nf"], cwd=tmp_path, env=make_environment(), check=True)
    started = re.findall(r"Starting process > (\w+)", (tmp_path / ".nextflow.log").read_text())
    assert sorted(started) == sorted(names)
