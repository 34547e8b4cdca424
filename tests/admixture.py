"""Simulated source populations, and runners of imputiq-switch and imputiq-admix."""

from functools import cache

import numpy as np

from tests.files import read_lines, write_lines
from tests.stages import StageRun
from tests.vcf import Row, Vcf

MARKER_COUNT = 1500
SPACING_BP = 40_000  # 60 cM a chromosome, at the 1 cM/Mb of a run with no map
POPULATION_SIZE = 60
# Each population's Fst from the common ancestor. TWIN has A's frequencies.
FST = {"A": 0.15, "B": 0.35, "C": 0.25}
POPULATIONS = [*FST, "TWIN"]


@cache
def simulate_frequencies(chrom="1"):
    generator = np.random.default_rng(list(chrom.encode()))
    common = generator.uniform(0.1, 0.9, MARKER_COUNT)
    drifted = {
        name: generator.beta(common * (1 / fst - 1), (1 - common) * (1 / fst - 1))
        for name, fst in FST.items()
    }
    return drifted | {"TWIN": drifted["A"]}


@cache
def simulate_sources(chrom="1"):
    """Phased samples named A00, A01, ..., in linkage equilibrium."""
    generator = np.random.default_rng([1, *chrom.encode()])
    probabilities = np.repeat(
        np.column_stack([simulate_frequencies(chrom)[p] for p in POPULATIONS]),
        POPULATION_SIZE,
        axis=1,
    )
    codes = 2 * (generator.random(probabilities.shape) < probabilities) + (
        generator.random(probabilities.shape) < probabilities
    )
    calls = np.array(["0|0", "0|1", "1|0", "1|1"])[codes].tolist()
    rows = [
        Row(
            chrom,
            SPACING_BP * (index + 1),
            f"rs{index}",
            "A",
            "T" if index % 10 == 0 else "G",
            tuple(row),
        )
        for index, row in enumerate(calls)
    ]
    return Vcf(
        [f"{name}{index:02d}" for name in POPULATIONS for index in range(POPULATION_SIZE)], rows
    )


def write_labels(path, samples):
    return write_lines(path, [f"{sample}\t{sample[:-2]}" for sample in samples])


class AncestryRun(StageRun):
    """Runs on one thread by default."""

    def __init__(self, command, prefix, threads=1, **options):
        super().__init__(command, prefix, threads=threads, **options)

    @property
    def ancestry(self):
        return self.summary["ancestry"]

    @property
    def msp(self):
        return read_lines(self.get_path("msp.tsv"))


def run_switch(prefix, **options):
    return AncestryRun("switch", prefix, **options)


def run_evaluate(prefix, **options):
    return AncestryRun("admix evaluate", prefix, **options)


class AdmixtureSimulation(AncestryRun):
    """A run of `imputiq-admix simulate` on the simulated source populations."""

    def __init__(self, directory, mix, chromosomes=("1",), people=70, **options):
        haplotypes = sum(map(simulate_sources, chromosomes[1:]), simulate_sources(chromosomes[0]))
        labels = write_labels(directory / "labels.tsv", haplotypes.samples)
        inputs = {"haplotypes": haplotypes, "populations": labels, "mix": mix, "people": people}
        super().__init__("admix simulate", directory / "case", **(inputs | options))

    @property
    def admixed(self):
        return Vcf.read(self.get_path("admixed.vcf.gz"))

    @property
    def panel(self):
        return Vcf.read(self.get_path("panel.vcf.gz"))

    @property
    def inputs(self):
        return {
            "genotypes": self.get_path("admixed.vcf.gz"),
            "reference": self.get_path("panel.vcf.gz"),
            "populations": self.get_path("populations.tsv"),
        }

    def infer_ancestry(self, prefix, **options):
        return run_switch(prefix, **(self.inputs | {"model": "uswitch"} | options))

    def evaluate_calls(self, calls, **options):
        path = calls.get_path("msp.tsv") if isinstance(calls, AncestryRun) else calls
        truth = {"truth": self.get_path("truth.tsv"), "sites": self.get_path("sites.tsv")}
        prefix = path.with_name(f"{path.name}.scored")
        return run_evaluate(prefix, calls=path, **(truth | options)).summary["accuracy"]

    def measure_accuracy(self, calls):
        return self.evaluate_calls(calls)["diploid"]


NO_PANELS = {"reference": None, "populations": None, "model": None}
