"""A random cohort with true and imputed genotypes, for the mask, score, ld and bin tests."""

from dataclasses import dataclass

import numpy as np

from tests.vcf import format_record, write_vcf


@dataclass
class ImputedCohort:
    """Random true haplotypes in LD, and haplotype probabilities that partly follow them."""

    haplotypes: np.ndarray  # sites x samples x 2
    estimates: np.ndarray  # the same shape, in tenths so that GP is exact at two decimals
    missing: np.ndarray  # sites x samples

    @classmethod
    def simulate(cls, seed, sites=150, samples=70, missing=0.0):
        generator = np.random.default_rng(seed)
        shape = (sites, samples, 2)
        frequency = generator.choice([0.004, 0.01, 0.03, 0.2, 0.5, 0.97], (sites, 1, 1))
        uniform_values = generator.random(shape)
        for site in range(1, sites):
            uniform_values[site] = np.where(
                generator.random(shape[1:]) < 0.9, uniform_values[site - 1], uniform_values[site]
            )
        haplotypes = (uniform_values < frequency).astype(int)
        is_uncertain = generator.random(shape) < frequency.clip(0.02, 0.3)
        estimates = np.where(is_uncertain, generator.integers(11, size=shape) / 10, haplotypes)
        return cls(haplotypes, estimates, generator.random(shape[:2]) < missing)

    @property
    def positions(self):
        return [1000 + 100 * site for site in range(len(self.haplotypes))]

    @property
    def genotypes(self):
        return self.haplotypes.sum(axis=2)

    @property
    def probabilities(self):
        first, second = self.estimates[..., 0], self.estimates[..., 1]
        hom_ref, hom_alt = (1 - first) * (1 - second), first * second
        return np.abs(np.stack([hom_ref, 1 - hom_ref - hom_alt, hom_alt], axis=2).round(2))

    def format_truth_records(self, columns=slice(None), **options):
        for pos, pairs, missing in zip(self.positions, self.haplotypes, self.missing):
            calls = np.array([f"{a}|{b}" for a, b in pairs])
            calls[missing] = "./."
            yield format_record(pos, list(calls[columns]), id=f"rs{pos}", **options)

    def format_imputed_records(self, columns=slice(None), **options):
        for pos, triples in zip(self.positions, self.probabilities):
            fields = [",".join(f"{p:g}" for p in triple) for triple in triples[columns]]
            yield format_record(pos, fields, id=f"rs{pos}", format="GP", **options)

    def write(self, truth="truth.vcf.gz", imputed="imputed.vcf.gz"):
        """Returns the arguments that score it."""
        write_vcf(truth, self.format_truth_records())
        write_vcf(imputed, self.format_imputed_records())
        return ["--truth", truth, "--imputed", imputed]
