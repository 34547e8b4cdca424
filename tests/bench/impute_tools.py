"""Runs imputiq-impute and its peers on one thread, and caches the peers' results."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from tests.bench.impute_metrics import Metrics, Scorer
from tests.bench.timing import run_once

BUILTIN = "imputiq-impute"


@dataclass(frozen=True)
class Tool:
    """`command` writes `prefix`.vcf.gz. The cost of `setup` is not counted."""

    name: str
    prefix: str
    command: str
    setup: str = ""
    is_imputer: bool = True
    is_phaser: bool = True


def get_target(is_phased: bool) -> str:
    return "phased.vcf.gz" if is_phased else "unphased.vcf.gz"


def build_builtin(is_phased: bool = False, has_panel: bool = True, threads: int = 1) -> Tool:
    mode = "--panel panel.vcf.gz" if has_panel else "--phase-only"
    command = f"{BUILTIN} --genotypes {get_target(is_phased)} {mode} --map plink.map"
    command += f" --threads {threads} --out builtin"
    return Tool(BUILTIN, "builtin", command, is_imputer=has_panel)


def build_beagle(is_phased: bool = False, has_panel: bool = True, ne: int | None = None) -> Tool:
    prefix = f"beagle{ne or ''}{'_phased' if is_phased else ''}"
    command = f"beagle gt={get_target(is_phased)} map=plink.map nthreads=1 out={prefix}"
    command += (" ref=panel.vcf.gz" if has_panel else "") + (f" ne={ne}" if ne else "")
    return Tool(f"Beagle, ne={ne}" if ne else "Beagle", prefix, command, is_imputer=has_panel)


def build_minimac(is_phased: bool = False) -> Tool:
    """An unphased target takes its phase from the output of `build_beagle()`."""
    setup = "minimac4 --compress-reference panel.vcf.gz >panel.msav"
    name, prefix, target = "Minimac4", "minimac_phased", get_target(True)
    if not is_phased:
        name, prefix, target = "Minimac4 on Beagle's phase", "minimac", "prephased.vcf.gz"
        setup += (
            "; bgzip -dc beagle.vcf.gz | grep -v ';IMP' | sed '1a ##contig=<ID=1>'"
            f" | bcftools annotate -x INFO,^FORMAT/GT -Oz -o {target}; tabix -f {target}"
        )
    command = f"minimac4 panel.msav {target} -m plink.map -f GT,DS -O vcf.gz -o {prefix}.vcf.gz"
    return Tool(name, prefix, command, setup, is_phaser=False)


def build_shapeit(has_panel: bool = True) -> Tool:
    mode = "--reference panel.vcf.gz" if has_panel else "--sequencing"
    command = f"shapeit4 --input unphased.vcf.gz {mode} --map shapeit.map --region 1"
    return Tool("SHAPEIT4", "shapeit", f"{command} --output shapeit.vcf.gz", is_imputer=False)


def measure_tool(tool: Tool, directory: Path, has_known_phase: bool, rerun_peers: bool) -> Metrics:
    cached = directory / f"{tool.prefix}.result.json"
    if tool.name != BUILTIN and cached.exists() and not rerun_peers:
        return json.loads(cached.read_text())
    if tool.setup:
        run_once(tool.setup, directory)
    metrics: Metrics = asdict(run_once(tool.command, directory))
    scorer, output = Scorer(directory), directory / f"{tool.prefix}.vcf.gz"
    if tool.is_imputer:
        metrics |= scorer.score_dosages(output)
    if has_known_phase and tool.is_phaser:
        metrics |= scorer.score_phase(output)
    cached.write_text(json.dumps(metrics))
    return metrics
