"""How time and memory grow with samples and variants, on inputs that no kernel was tuned on."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tests.bench.inputs import ensure_cached, open_bgzip, run_shell, write_vcf
from tests.bench.timing import measure_command, print_table

HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t"
SPACING_BP = 100
POOL_SIZE = 199


def simulate_sample_columns(
    sample_count: int, has_irregular_calls: bool
) -> Iterator[tuple[bytes, bytes]]:
    """True and imputed columns. With `has_irregular_calls`, 2% are missing and 50% haploid."""
    generator = np.random.default_rng(sample_count)
    true_fields = np.array(["0|0", "0|1", "1|1", "0", "1", "1", "./."], dtype=object)
    imputed_fields = np.array(
        ["0|0:0:1,0,0", "0|1:1:0,1,0", "1|1:2:0,0,1", "0:0:1,0", "1:1:0,1", "1:1:0,1"]
        + [f"0|0:{p / 100:g}:{1 - p / 100:.2g},{p / 100:g},0" for p in range(1, 50)],
        dtype=object,
    )
    for frequency in 0.5 * 10 ** generator.uniform(-4, 0, POOL_SIZE):
        true_codes = generator.binomial(2, frequency, sample_count)
        haploid = (np.arange(sample_count) % 2 == 0) & has_irregular_calls
        true_codes[haploid] += 3
        is_uncertain = (generator.random(sample_count) < min(0.05, 3 * frequency)) & ~haploid
        imputed = np.where(
            is_uncertain, generator.integers(6, len(imputed_fields), sample_count), true_codes
        )
        true_codes[generator.random(sample_count) < 0.02 * has_irregular_calls] = 6
        yield (
            "\t".join(true_fields[true_codes]).encode(),
            "\t".join(imputed_fields[imputed]).encode(),
        )


def write_cohort(
    directory: Path,
    sample_count: int,
    variant_count: int,
    has_irregular_calls: bool,
    file_count: int = 2,
) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    pool = list(simulate_sample_columns(sample_count, has_irregular_calls))
    for file_index, (name, keys) in enumerate(
        [("truth", "GT"), ("imputed", "GT:DS:GP")][:file_count]
    ):
        with open_bgzip(directory / f"{name}.vcf.gz", level=2) as out:
            names = "\t".join(f"S{index}" for index in range(sample_count))
            out.write(f"{HEADER}{names}\n".encode())
            for index in range(variant_count):
                start = f"1\t{(index + 1) * SPACING_BP}\t.\tA\tG\t.\t.\t.\t{keys}\t"
                out.writelines([start.encode(), pool[index % POOL_SIZE][file_index], b"\n"])
    typed = range(SPACING_BP, variant_count * SPACING_BP, 12 * SPACING_BP)
    (directory / "array.tsv").write_text("".join(f"1\t{pos}\n" for pos in typed))


def measure_cohort(
    cache: Path, sample_count: int, variant_count: int, has_irregular_calls: bool = False
) -> list[str]:
    directory = cache / f"scale-{sample_count}x{variant_count}{'-awkward' * has_irregular_calls}"
    ensure_cached(
        directory, lambda: write_cohort(directory, sample_count, variant_count, has_irregular_calls)
    )
    costs = [
        measure_command(f"imputiq-{command} --threads 1 --out out", directory)
        for command in (
            "mask --genotypes truth.vcf.gz --array array.tsv",
            "score --truth truth.vcf.gz --imputed imputed.vcf.gz --typed out.vcf.gz",
            "ld --genotypes truth.vcf.gz --typed out.vcf.gz",
            "bin --variants out.variants.tsv.gz --ld out.ld.tsv.gz",
        )
    ]
    label = f"{sample_count:,} x {variant_count:,}" + (
        ", missing and haploid calls" if has_irregular_calls else ""
    )
    return [label, *(f"{cost.cpu_s:.2f} s, {cost.memory_mb:.0f} MB" for cost in costs)]


MANIFEST = """awk 'BEGIN {
    print "Illumina, Inc.\\n[Assay]\\nIlmnID,Name,SNP,Chr,MapInfo,SourceSeq,TopGenomicSeq"
    for (i = 0; i < 30; i++) bases = bases "ACGTTGCA"
    for (i = 1; i <= 2000000; i++) {
        locus = 1 + i % 22 "," 100 + 1200 * int(i / 22)
        print "p" i ",rs" i ",[A/G]," locus "," bases "," bases
    }
}' | bgzip -l1 >manifest.csv.gz"""


def measure_manifest(directory: Path) -> list[str]:
    ensure_cached(directory / "manifest", lambda: run_shell(MANIFEST, directory))
    command = (
        "imputiq-mask --genotypes truth.vcf.gz --array manifest.csv.gz --threads 1 --out large"
    )
    cost = measure_command(command, directory)
    return ["mask with a manifest of 2 million rows", f"{cost.cpu_s:.1f}", f"{cost.memory_mb:.0f}"]


def measure_full_window(directory: Path) -> list[str]:
    ensure_cached(directory, lambda: write_cohort(directory, 200_000, 22_000, False, file_count=1))
    cost = measure_command(
        "imputiq-ld --genotypes truth.vcf.gz --typed array.tsv --threads 1 --out out", directory
    )
    return ["ld of 200,000 samples over 2.2 Mb", f"{cost.cpu_s:.1f}", f"{cost.memory_mb:.0f}"]


def write_unrelated_samples(directory: Path, sample_count: int, snp_count: int) -> None:
    """Common SNPs over 200 Mb, which is enough to look for relatives of the second degree."""
    directory.mkdir(parents=True, exist_ok=True)
    generator = np.random.default_rng(sample_count)
    frequencies = generator.uniform(0.05, 0.5, snp_count)
    for name in ("cohort", "panel"):
        variants = (
            (
                1 + index * (200_000_000 // snp_count),
                (generator.random(2 * sample_count) < frequency).astype(np.uint8),
            )
            for index, frequency in enumerate(frequencies)
        )
        write_vcf(
            directory / f"{name}.vcf.gz",
            [f"{name}{index}" for index in range(sample_count)],
            variants,
        )


def measure_overlap_check(directory: Path) -> list[str]:
    ensure_cached(directory, lambda: write_unrelated_samples(directory, 10_000, 16_384))
    cost = measure_command(
        "imputiq-prepare study --genotypes cohort.vcf.gz --panel panel.vcf.gz"
        " --design panel --threads 1 --out out/study",
        directory,
    )
    return [
        "prepare, comparing 10,000 people with 10,000",
        f"{cost.cpu_s:.1f}",
        f"{cost.memory_mb:.0f}",
    ]


def run_benchmark(cache: Path) -> None:
    shapes = [
        (200, 2_000, False),
        (2_000, 20_000, False),
        (2_000, 20_000, True),
        (2_000, 200_000, False),
        (20_000, 20_000, False),
        (200_000, 2_000, False),
        (20, 1_000_000, False),
    ]
    print_table(
        ["Samples x variants", "mask", "score", "ld", "bin"],
        (measure_cohort(cache, *shape) for shape in shapes),
    )
    rows = [
        measure_manifest(cache / "scale-2000x20000"),
        measure_full_window(cache / "scale-window"),
        measure_overlap_check(cache / "scale-overlap"),
    ]
    print_table(["Job", "CPU s", "MB"], rows)
