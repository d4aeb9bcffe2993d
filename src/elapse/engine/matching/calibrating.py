"""Measuring a recogniser's error-rate tables on labelled faces."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elapse.engine.matching import calibration as tables
from elapse.engine.matching.calibration import RATES, Calibration
from elapse.engine.matching.features import Features
from elapse.engine.matching.scoring import Prior, Scorer, age_weights, at_ages

# How far whitening is held back, in mean eigenvalues. Full whitening hurts.
WHITENING_RIDGE = 2
CHILDHOOD = 10
# A rate is measured only where at least this many pairs reach it.
LEAST_EVENTS = 5
_BANDS = len(tables.AGE_BANDS) + 1


@dataclass(frozen=True)
class Sample:
    """Faces from one source. Strangers are paired within it: those of one era and camera are the likest."""

    features: Features
    people: np.ndarray
    """Empty where the face is nobody else's in the sample."""
    groups: np.ndarray
    worn: bool = False


@dataclass(frozen=True)
class _Pairs:
    scores: np.ndarray
    first_ages: np.ndarray
    second_ages: np.ndarray
    hard: np.ndarray
    same: np.ndarray
    group: np.ndarray
    """The number of the set's group that both faces are in, or -1."""

    def in_bands(self, first: int, second: int) -> np.ndarray:
        bands = np.sort([tables.age_band(self.first_ages), tables.age_band(self.second_ages)], 0)
        return (bands[0] == min(first, second)) & (bands[1] == max(first, second))


def fit_prior(faces: Features, nuisances: Sequence[Features] = ()) -> Prior:
    """What each of `nuisances` shares, such as blur, is no part of anyone's identity."""
    plain = faces[~faces.hard] if not faces.hard.all() else faces
    kernel = age_weights(plain.ages) + 1e-5
    means = kernel @ plain.codes / kernel.sum(1, keepdims=True)

    def offsets(features: Features) -> np.ndarray:
        return features.codes - at_ages(means, features.ages)

    keep = np.eye(faces.codes.shape[1])
    if shared := [offsets(features).mean(0) for features in nuisances if len(features)]:
        keep -= np.linalg.pinv(shared) @ shared
    # The ways in which children differ most, such as fat and expression, last the least.
    youth = np.exp(-faces.ages / CHILDHOOD) + 0.01
    variances, directions = np.linalg.eigh(np.cov((offsets(faces) @ keep).T, aweights=youth))
    whitening = keep @ (directions / np.sqrt(variances / variances.mean() + WHITENING_RIDGE))
    return Prior(means.astype(np.float32), whitening.astype(np.float32))


def fit_calibration(
    prior: Prior, samples: Sequence[Sample]
) -> tuple[Calibration, dict[str, float]]:
    """The tables, and how many pairs they rest on."""
    alone, adapted = (
        [_pairs(prior, sample, gallery) for sample in samples] for gallery in (False, True)
    )
    thresholds, floors = zip(*map(_thresholds, (alone, adapted)), strict=True)
    unworn = [pairs for pairs, sample in zip(alone, samples, strict=True) if not sample.worn]
    misses = _misses(unworn, thresholds[0][0])
    return Calibration(prior, np.array(thresholds), floors[0], misses), {
        "impostor_pairs": sum(int((~pairs.same).sum()) for pairs in alone),
        "genuine_pairs": sum(int(pairs.same.sum()) for pairs in alone),
    }


def _pairs(prior: Prior, sample: Sample, as_gallery: bool) -> _Pairs:
    features = sample.features
    vectors = Scorer(prior, features if as_gallery else None).vectors(features)
    groups, people = (np.unique(x, return_inverse=True)[1] for x in (sample.groups, sample.people))
    a, b = np.triu_indices(len(features), 1)
    return _Pairs(
        (vectors @ vectors.T)[a, b],
        features.ages[a],
        features.ages[b],
        features.hard[a] & features.hard[b],
        (people[a] == people[b]) & (sample.people != "")[a],
        np.where(groups[a] == groups[b], groups[a], -1),
    )


def _supported(count: int) -> int:
    """How many of the rates this many pairs can measure."""
    return int((RATES * count >= LEAST_EVENTS).sum())


def _worst_excess(groups: list[np.ndarray]) -> np.ndarray:
    """At each rate, how far the worst group's scores rise above the thresholds.

    A group has a row for each pair: its score less each threshold. Where a group is too small to
    measure a rate, its last measured excess holds.
    """
    worst = np.zeros(len(RATES))
    for excess in (group for group in groups if _supported(len(group)) > 5):
        measured = [
            np.quantile(excess[:, step], 1 - RATES[step]) for step in range(_supported(len(excess)))
        ]
        worst = np.maximum(worst, np.pad(measured, (0, len(RATES) - len(measured)), "edge"))
    return worst


def _thresholds(sets: list[_Pairs]) -> tuple[np.ndarray, np.ndarray]:
    """Thresholds that hold in every set and group, and the smallest rate that each supports."""
    thresholds, counts = np.zeros((_BANDS, _BANDS, len(RATES))), np.zeros((_BANDS, _BANDS))
    everyone = np.concatenate([pairs.scores[~pairs.same] for pairs in sets])
    for first, second in itertools.combinations_with_replacement(range(_BANDS), 2):
        chosen = [
            (pairs, ~pairs.same & ~pairs.hard & pairs.in_bands(first, second)) for pairs in sets
        ]
        groups = [pairs.scores[mask] for pairs, mask in chosen]
        pooled = np.concatenate(groups)
        groups += [
            pairs.scores[mask & (pairs.group == group)]
            for pairs, mask in chosen
            for group in range(pairs.group.max(initial=-1) + 1)
        ]
        steps = np.quantile(pooled if len(pooled) else everyone, 1 - RATES)
        steps += _worst_excess([group[:, None] - steps for group in groups])
        thresholds[first, second] = thresholds[second, first] = steps
        counts[first, second] = counts[second, first] = len(pooled)
    hard = [
        (
            pairs.scores[:, None]
            - thresholds[tables.age_band(pairs.first_ages), tables.age_band(pairs.second_ages)]
        )[pairs.hard & ~pairs.same]
        for pairs in sets
    ]
    both = np.maximum.accumulate(
        [thresholds, thresholds + _worst_excess(hard)], -1
    ) + 1e-4 * np.arange(len(RATES))
    supporting = np.array([counts, np.minimum(counts, sum(map(len, hard)))])
    return both, (LEAST_EVENTS / np.maximum(supporting, LEAST_EVENTS)).clip(RATES[-1])


def _misses(sets: list[_Pairs], thresholds: np.ndarray) -> np.ndarray:
    """Measured on the set whose people span the most years. A cell with few pairs takes the worst figure."""
    pairs = max(sets, key=lambda p: np.abs(p.first_ages - p.second_ages)[p.same].sum())
    first, second = pairs.first_ages[pairs.same], pairs.second_ages[pairs.same]
    missed = (
        pairs.scores[pairs.same]
        < thresholds[
            tables.age_band(first), tables.age_band(second), RATES.tolist().index(tables.MISS_AT)
        ]
    )
    counts, misses = np.zeros((2, 2, len(tables.GAP_BANDS) + 1))
    np.add.at(counts, tables.gap_cell(first, second), 1)
    np.add.at(misses, tables.gap_cell(first, second), missed)
    measured = counts >= 20
    shares = misses / counts.clip(1)
    return np.where(measured, shares, shares[measured].max() if measured.any() else 1)
