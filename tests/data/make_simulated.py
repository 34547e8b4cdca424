"""Writes simulated/: two diverged populations, and a cohort descended from both.

Needs msprime and bgzip. No real person's data is used.
"""

import subprocess
from pathlib import Path

import msprime

OUTPUT_DIRECTORY = Path(__file__).parent / "simulated"
CHROMOSOMES = {"1": 50_000_000, "2": 35_000_000}
MIN_SPACING_BP = 6_000
ARRAY_STEP = 3
COHORT = [f"admixed{number:02}" for number in range(1, 31)]
# The panel is short of South on purpose, so that its tracts are harder to impute.
PANEL = {"North": 60, "South": 20}


def build_demography():
    demography = msprime.Demography()
    for name, size in [("North", 1500), ("South", 3000), ("Admixed", 3000), ("Root", 3000)]:
        demography.add_population(name=name, initial_size=size)
    demography.add_admixture(
        time=8, derived="Admixed", ancestral=["North", "South"], proportions=[0.55, 0.45]
    )
    demography.add_population_split(time=600, derived=["North", "South"], ancestral="Root")
    return demography


def simulate_variants(length_bp, seed):
    trees = msprime.sim_ancestry(
        {"Admixed": len(COHORT), **PANEL},
        demography=build_demography(),
        sequence_length=length_bp,
        recombination_rate=1e-8,
        random_seed=seed,
    )
    trees = msprime.sim_mutations(trees, rate=4e-9, random_seed=seed)
    next_position = 1
    for variant in trees.variants():
        if variant.site.position >= next_position and len(variant.alleles) == 2:
            next_position = variant.site.position + MIN_SPACING_BP
            yield int(variant.site.position), variant.alleles, variant.genotypes.reshape(-1, 2)


def write_vcf(name, samples, records, sample_slice):
    lines = ["##fileformat=VCFv4.2", "##source=simulated with msprime"]
    lines += [f"##contig=<ID={chrom},length={length}>" for chrom, length in CHROMOSOMES.items()]
    lines += ['##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">']
    lines += ["\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *samples])]
    for chrom, position, (ref, alt), calls in records:
        genotypes = "\t".join(f"{first}|{second}" for first, second in calls[sample_slice])
        lines.append(f"{chrom}\t{position}\t.\t{ref}\t{alt}\t.\t.\t.\tGT\t{genotypes}")
    with (OUTPUT_DIRECTORY / name).open("wb") as file:
        text = "\n".join(lines) + "\n"
        subprocess.run(["bgzip", "-l", "9"], input=text.encode(), stdout=file, check=True)


def main():
    records = [
        (chrom, *variant)
        for seed, (chrom, length) in enumerate(CHROMOSOMES.items(), start=1)
        for variant in simulate_variants(length, seed)
    ]
    labels = {f"{name}{n:02}": name for name, size in PANEL.items() for n in range(1, size + 1)}
    write_vcf("admixed.vcf.gz", COHORT, records, slice(len(COHORT)))
    write_vcf("panel.vcf.gz", labels, records, slice(len(COHORT), None))
    (OUTPUT_DIRECTORY / "populations.tsv").write_text(
        "".join(f"{s}\t{p}\n" for s, p in labels.items())
    )
    common = [record for record in records if 0.05 < record[3].mean() < 0.95]
    sites = [f"{chrom}\t{position}\n" for chrom, position, *_ in common[::ARRAY_STEP]]
    (OUTPUT_DIRECTORY / "sparse_array.tsv").write_text("".join(sites))


if __name__ == "__main__":
    main()
