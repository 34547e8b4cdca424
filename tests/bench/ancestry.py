"""Accuracy, generations, calibration, CPU time and memory of imputiq-switch on one thread."""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

from tests.bench.ancestry_cohorts import (
    AdmixedCohort,
    erase_phase,
    join_command,
    make_missing_call_injector,
    make_switch_error_injector,
)
from tests.bench.ancestry_sources import Sources, simulate_sources
from tests.bench.timing import Cost, measure_command, print_table, run_once

HEADER = ["People", "Run", "Accuracy, %", "Generations", "Right at 0.9, %", "CPU, s", "Memory, MB"]
RUNS = ["phased", "alone", "switched", "unphased", "unsampled", "uswitch"]
MAX_SINGLE_SAMPLE_RUNS = 100
MAX_CALIBRATION_SAMPLES = 500


@dataclass
class AncestryResult:
    """The results of one or more runs. `cost` is that of the last run."""

    cost: Cost
    accuracy: list[float]
    generations: list[float]
    calibration_outcomes: list[bool] = field(default_factory=list)

    def format_fields(self) -> list[str]:
        calibration = (
            f"{100 * mean(self.calibration_outcomes):.1f}" if self.calibration_outcomes else ""
        )
        scores = [f"{100 * mean(self.accuracy):.2f}", f"{mean(self.generations):.1f}", calibration]
        return [*scores, f"{self.cost.cpu_s:.2f}", f"{self.cost.memory_mb:.0f}"]


def build_switch_command(
    cohort: AdmixedCohort, *options: object, genotypes: str = "case.admixed.vcf.gz"
) -> str:
    files = ["--genotypes", genotypes, "--reference", "case.panel.vcf.gz"]
    files += ["--populations", "case.populations.tsv", "--out", "calls"]
    return join_command("imputiq-switch", "--threads", 1, *files, *cohort.map_option, *options)


def run_switch(cohort: AdmixedCohort, command: str, calibrate: bool = False) -> AncestryResult:
    cost = measure_command(command, cohort.directory)
    generations = cohort.read_summary("calls")["ancestry"]["model_generations"]
    result = AncestryResult(cost, [cohort.measure_diploid_accuracy("calls.msp.tsv")], [generations])
    if calibrate:
        run_once(f"{command} --posteriors", cohort.directory)
        result.calibration_outcomes = cohort.collect_calibration_outcomes("calls.anc.vcf.gz")
    return result


def run_single_samples(cohort: AdmixedCohort, sample_count: int) -> AncestryResult:
    result = AncestryResult(Cost(0, 0, 0), [], [])
    for sample_index in range(min(sample_count, MAX_SINGLE_SAMPLE_RUNS)):
        (cohort.directory / "one.txt").write_text(f"ADM{sample_index:05d}\n")
        command = build_switch_command(cohort, "--samples", "one.txt", "--posteriors")
        result.cost = run_once(command, cohort.directory)
        result.accuracy.append(cohort.measure_diploid_accuracy("calls.msp.tsv"))
        result.generations.append(cohort.read_summary("calls")["ancestry"]["model_generations"])
        result.calibration_outcomes += cohort.collect_calibration_outcomes("calls.anc.vcf.gz")
    return result


def run_flare(
    cohort: AdmixedCohort, jar: Path, is_array: bool, needs_phasing: bool = False
) -> AncestryResult:
    sites = (
        line.split() for line in (cohort.directory / "case.sites.tsv").read_text().splitlines()
    )
    plink_map = "".join(f"{chrom}\t.\t{cm}\t{pos}\n" for chrom, pos, cm in sites)
    (cohort.directory / "plink.map").write_text(plink_map)
    common = ["ref=case.panel.vcf.gz", "map=plink.map", "nthreads=1"]
    settings = ["ref-panel=case.populations.tsv", "out=flare", f"array={str(is_array).lower()}"]
    genotypes = "beagle.vcf.gz" if needs_phasing else "case.admixed.vcf.gz"
    command = join_command("java", "-jar", jar, f"gt={genotypes}", *common, *settings)
    if needs_phasing:
        unphased = cohort.write_perturbed(erase_phase)
        command = f"{join_command('beagle', f'gt={unphased}', 'out=beagle', *common)}; {command}"
    cost = measure_command(command, cohort.directory)
    model = (cohort.directory / "flare.model").read_text()
    generations = float(model.split("generations since admixture")[1].split()[0])
    return AncestryResult(
        cost, [cohort.measure_diploid_accuracy("flare.anc.vcf.gz")], [generations]
    )


def run_named(
    name: str, cohort: AdmixedCohort, sample_count: int, mix: str
) -> Iterator[tuple[str, AncestryResult]]:
    if name == "phased":
        yield (
            name,
            run_switch(
                cohort, build_switch_command(cohort), sample_count <= MAX_CALIBRATION_SAMPLES
            ),
        )
    elif name == "alone":
        yield (
            f"first {min(sample_count, MAX_SINGLE_SAMPLE_RUNS)}, each alone",
            run_single_samples(cohort, sample_count),
        )
    elif name == "switched":
        command = build_switch_command(
            cohort, genotypes=cohort.write_perturbed(make_switch_error_injector(sample_count, 0.08))
        )
        yield "8% switch errors", run_switch(cohort, command)
    elif name == "unphased":
        genotypes = cohort.write_perturbed(make_missing_call_injector(0.02))
        command = build_switch_command(cohort, "--ignore-phase", genotypes=genotypes)
        yield "--ignore-phase, 2% missing", run_switch(cohort, command)
        command = build_switch_command(cohort, genotypes=cohort.write_perturbed(erase_phase))
        yield name, run_switch(cohort, command)
    elif name == "unsampled":
        *panels, withheld = (entry.split("=")[0] for entry in mix.split(","))
        command = build_switch_command(
            cohort, "--panels", ",".join(panels), "--unsampled", withheld
        )
        for options in ("", "--ignore-phase", "--model uswitch", "--model uswitch --ignore-phase"):
            yield f"no {withheld} panel {options}", run_switch(cohort, f"{command} {options}")
    else:
        yield name, run_switch(cohort, build_switch_command(cohort, "--model", name))


def select_sources(args: argparse.Namespace, directory: Path) -> tuple[Sources, str]:
    if args.haplotypes:
        return Sources(args.haplotypes, args.populations, args.map), args.mix
    if args.sequence:
        sources = simulate_sources(directory, dict.fromkeys("ABCDE", 1000), 1, None)
        return sources, "A=0.3,B=0.3,C=0.15,D=0.15,E=0.1"
    return simulate_sources(directory, dict.fromkeys("AB", 116), 27, 740), "A=0.8,B=0.2"


def run_comparisons(args: argparse.Namespace, directory: Path) -> Iterator[list[str]]:
    sources, mix = select_sources(args, directory)
    cohort = AdmixedCohort(sources, directory)
    for sample_count in args.people:
        cohort.simulate(mix, args.generations, sample_count, args.seed)
        for name in args.runs:
            for label, result in run_named(name, cohort, sample_count, mix):
                yield [str(sample_count), label.strip(), *result.format_fields()]
        for name, label in (("phased", "FLARE"), ("unphased", "Beagle, then FLARE")):
            if args.flare and name in args.runs:
                result = run_flare(cohort, args.flare, not args.sequence, name == "unphased")
                yield [str(sample_count), label, *result.format_fields()]


def resolve_path(path: str) -> Path:
    return Path(path).resolve()


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="./run bench ancestry", description=__doc__)
    parser.add_argument("--flare", type=resolve_path, metavar="JAR", help="also run FLARE")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS)
    parser.add_argument("--people", type=int, nargs="+", default=[500], help="each cohort's size")
    parser.add_argument("--generations", type=int, default=7)
    parser.add_argument("--seed", type=int, default=1, help="of the breeding")
    parser.add_argument(
        "--sequence",
        action="store_true",
        help="five ancestries, 5,000 panel haplotypes and 10 Mb of sequence, in place of two, 232"
        " and 270 cM of an array",
    )
    real_sources = parser.add_argument_group("real sources, in place of simulated ones")
    real_sources.add_argument(
        "--haplotypes", type=resolve_path, help="phased VCF of one chromosome"
    )
    real_sources.add_argument("--populations", type=resolve_path)
    real_sources.add_argument("--map", type=resolve_path)
    real_sources.add_argument(
        "--mix", help="as YRI=0.8,CEU=0.2; the last is withheld in `unsampled`"
    )
    args = parser.parse_args(argv)
    if args.haplotypes and not (args.populations and args.mix):
        parser.error("--haplotypes needs --populations and --mix")
    with tempfile.TemporaryDirectory() as name:
        print_table(HEADER, run_comparisons(args, Path(name)))


if __name__ == "__main__":
    main()
