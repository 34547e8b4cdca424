"""Measures imputiq-report and its page on random scores for a whole genome."""

import time
from pathlib import Path

import numpy as np

from tests.bench.inputs import ensure_cached, open_bgzip
from tests.bench.stages import Job, print_jobs
from tests.browser import launch_chromium

CHROMOSOME_COUNT, CHROMOSOME_BP, ALLELE_COUNT = 22, 130_000_000, 10_000
HEADER = (
    "#chrom pos id ref alt n maf imputed_maf iqs r2 concordance beagle_r2 info reported "
    "minor_count allele_count\n"
)
LD_HEADER = "#chrom pos id ref alt max_r2 tag_pos\n"


def simulate_row_suffixes(count: int) -> list[str]:
    """Rows from `id` on. The scores are independent, which fills every cell of every figure."""
    generator = np.random.default_rng(1)
    minor_counts = np.exp(generator.uniform(0, np.log(ALLELE_COUNT / 2), count)).astype(int)
    return [
        f".\tA\tC\t{ALLELE_COUNT // 2}\t"
        + f"{minor_count / ALLELE_COUNT}\t" * 2
        + "\t".join(f"{score:.6g}" for score in scores)
        + f"\t{minor_count}\t{ALLELE_COUNT}\n"
        for minor_count, scores in zip(
            minor_counts.tolist(), np.sqrt(generator.random((count, 6))).tolist()
        )
    ]


def write_table(path: Path, header: str, suffixes: list[str], variant_count: int) -> None:
    variants_per_chromosome = -(-variant_count // CHROMOSOME_COUNT)
    step = CHROMOSOME_BP // variants_per_chromosome
    with open_bgzip(path, level=1) as out:
        out.write(header.replace(" ", "\t").encode())
        for chrom in range(1, CHROMOSOME_COUNT + 1):
            rows = (
                f"{chrom}\t{i * step + 1}\t{suffixes[i % len(suffixes)]}"
                for i in range(variants_per_chromosome)
            )
            out.write("".join(rows).encode())


def write_tables(prefix: Path, variant_count: int) -> None:
    write_table(
        prefix.with_suffix(".variants.tsv.gz"),
        HEADER,
        simulate_row_suffixes(100_003),
        variant_count,
    )
    suffixes = [f".\tA\tC\t{r2:.6g}\t1\n" for r2 in np.random.default_rng(2).random(99_991)]
    write_table(prefix.with_suffix(".ld.tsv.gz"), LD_HEADER, suffixes, variant_count)


def measure_page(path: Path) -> None:
    with launch_chromium() as browser:
        page = browser.new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        start = time.perf_counter()
        page.goto(path.resolve().as_uri(), wait_until="commit")
        for event, selector in (("findings", ".finding"), ("all charts", "body[data-ready]")):
            page.wait_for_selector(selector, state="attached", timeout=120_000)
            metrics = session.send("Performance.getMetrics")["metrics"]
            cpu_s = next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
            print(f"{event}: {time.perf_counter() - start:.2f} s, {cpu_s:.2f} s of the page's CPU")
    print(f"page: {path.stat().st_size / 1e6:.2f} MB")


def run_benchmark(directory: Path, variant_count: int = 30_000_000) -> None:
    name = f"genome{variant_count}"
    directory.mkdir(parents=True, exist_ok=True)
    ensure_cached(directory / name, lambda: write_tables(directory / name, variant_count))
    tables = [f"{name}.variants.tsv.gz", f"{name}.ld.tsv.gz"]
    jobs = [
        Job(
            "bin",
            f"imputiq-bin --variants {tables[0]} --ld {tables[1]}",
            tables,
            output_prefix=name,
        ),
        Job("report", f"imputiq-report --run {name}", tables[:1], output_prefix=name),
    ]
    print_jobs(jobs, directory)
    measure_page(directory / f"{name}.html")
