"""A closed herd: Beagle's effective population size, and duplicates among close relatives."""

import json
import random
import subprocess

import pytest

from tests.files import write_lines
from tests.stages import PrepareRun
from tests.vcf import Row, Vcf

MARKER_SPACING_BP = 20_000
TARGET_COUNT = 30


def simulate_herd(length_cm, seed=1):
    """150 animals after 20 generations with 4 sires each, at 1 cM/Mb. A haplotype is a bit mask."""
    generator = random.Random(seed)
    marker_count = length_cm * 1_000_000 // MARKER_SPACING_BP

    def make_gamete(parent):
        first, second = generator.sample(parent, 2)
        position_cm = generator.expovariate(0.01)
        while position_cm < length_cm:
            tail = (first ^ second) & (-1 << int(marker_count * position_cm / length_cm))
            first, second = first ^ tail, second ^ tail
            position_cm += generator.expovariate(0.01)
        return first

    herd = [[generator.getrandbits(marker_count) for _ in range(2)] for _ in range(150)]
    for _ in range(20):
        herd = [[make_gamete(generator.choice(sex)) for sex in (herd[:4], herd[4:])] for _ in herd]
    rows = []
    for marker in range(marker_count):
        calls = tuple(f"{first >> marker & 1}|{second >> marker & 1}" for first, second in herd)
        rows.append(Row("1", 1 + MARKER_SPACING_BP * marker, ".", "A", "G", calls))
    return Vcf([f"animal{index}" for index in range(len(herd))], rows)


def split_herd(herd):
    return herd.select_samples(range(TARGET_COUNT)), herd.select_samples(
        range(TARGET_COUNT, len(herd.samples))
    )


def copy_with_errors(vcf, indices, error_rate):
    generator = random.Random(2)

    def miscall(_, call):
        error = "0|1" if call[0] == call[2] else "0|0"
        return error if generator.random() < error_rate else call

    copies = vcf.select_samples(indices, [f"copy{index}" for index in indices])
    return copies.map(lambda row: row.map_calls(miscall))


def run_study(directory, **options):
    return PrepareRun("study", directory / "s", chunk_size=10**9, **options)


@pytest.mark.parametrize("length_cm", [20, 40, 160])
def test_close_relatives_stay_in_the_panel(tmp_path, length_cm):
    cohort, panel = split_herd(simulate_herd(length_cm))
    run = run_study(tmp_path, genotypes=cohort, panel=panel, design="panel")
    assert run.summary["removed_from_panel"] == []


@pytest.mark.parametrize("length_cm", [20, 40, 160])
@pytest.mark.parametrize("error_rate", [0.005, 0.05])
def test_a_duplicate_with_errors_is_found_among_relatives(tmp_path, length_cm, error_rate):
    cohort, panel = split_herd(simulate_herd(length_cm))
    panel = panel.join_samples(copy_with_errors(cohort, [3], error_rate))
    run = run_study(tmp_path, genotypes=cohort, panel=panel, design="panel")
    assert run.summary["removed_from_panel"] == ["copy3"]


def test_a_renamed_cohort_is_found_despite_chance_matches(tmp_path):
    cohort, panel = split_herd(simulate_herd(40))
    copies = copy_with_errors(cohort, range(TARGET_COUNT), 0)
    run = run_study(tmp_path, genotypes=cohort, panel=copies.join_samples(panel), design="panel")
    assert len(run.summary["removed_from_panel"]) == TARGET_COUNT


def run_watch(directory, name, *command, **options):
    return PrepareRun("watch", directory / name, "--", *command, **options)


@pytest.mark.parametrize(
    ("estimates", "arguments", "expected_ne"),
    [([900, 40, 400], [], 1200), ([40_000], [], 100_000), ([400], ["ne=77"], 77)],
)
def test_ne_follows_the_phasing_log_unless_it_is_set(tmp_path, estimates, arguments, expected_ne):
    log = "".join(f"Estimated ne:     {estimate}\n" for estimate in estimates)
    phasing = run_watch(tmp_path, "phasing", "printf", log).get_path("summary.json")
    imputation = run_watch(tmp_path, "imputation", "true", *arguments, phasing_summary=phasing)
    run = PrepareRun(
        "describe", tmp_path / "d", labels="{}", summary=imputation.get_path("summary.json")
    )
    description = json.loads(run.get_path("run.json").read_text())
    assert description["commands"] == [f"true ne={expected_ne}"]
    assert description["beagle_ne"]["used"] == expected_ne


def test_real_beagle_imputes_haploid_animals_better_with_the_chosen_ne(tmp_path, monkeypatch):
    """Haploid calls need no phasing, so the phasing summary has no estimate."""
    monkeypatch.setenv("_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")
    truth, panel = split_herd(simulate_herd(20))
    truth = truth.map(lambda row: row.map_calls(lambda _, call: call[0]))
    truth.filter(lambda row: row.pos % (5 * MARKER_SPACING_BP) == 1).write(tmp_path / "target.vcf")
    panel.write(tmp_path / "panel.vcf")
    phasing = write_lines(tmp_path / "phasing.json", ["{}"])

    def measure_squared_error(*arguments):
        beagle = ["beagle", "nthreads=1", "gt=target.vcf", "ref=panel.vcf", "out=imputed"]
        run_watch(tmp_path, "w", *beagle, *arguments, phasing_summary=phasing)
        query = ["bcftools", "query", "-f", "[%DS ]", tmp_path / "imputed.vcf.gz"]
        dosages = map(float, subprocess.check_output(query).split())
        alleles = [int(call) for row in truth.rows[:-4] for call in row.calls]
        return sum((dosage - allele) ** 2 for dosage, allele in zip(dosages, alleles))

    assert measure_squared_error() < measure_squared_error("ne=100000") / 5


def test_a_region_where_most_animals_match_does_not_shrink_the_panel(tmp_path):
    cohort, panel = split_herd(simulate_herd(2))
    run = run_study(tmp_path, genotypes=cohort, panel=panel, design="panel")
    assert run.summary["removed_from_panel"] == []
    assert "too narrow" in run.stderr
