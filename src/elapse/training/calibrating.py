"""Fitting the scoring prior on training photos, and the error-rate tables on tuning photos."""

import io
import itertools
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter
from safetensors.numpy import save

from elapse.engine.errors import ElapseError
from elapse.engine.faces.analysis import analyse
from elapse.engine.matching import calibration as tables
from elapse.engine.matching.calibration import RATES
from elapse.engine.matching.features import Features
from elapse.engine.matching.scoring import Prior, Scorer, age_weights, at_ages
from elapse.engine.networks.records import CODE_SIZE, matching_key
from elapse.engine.photos.files import PhotoFile
from elapse.training.data.photos import Photos, rarity

PRIOR_PHOTOS = 5000
# How far whitening is held back, in mean eigenvalues. Full whitening hurts.
WHITENING_RIDGE = 2
# A rate is measured only where at least this many pairs reach it.
LEAST_EVENTS = 5
SET_PHOTOS = 1500
_BANDS = len(tables.AGE_BANDS) + 1
Treatment = Callable[[Image.Image, float, np.random.Generator], Image.Image]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Sample:
    indices: np.ndarray
    features: Features
    yaws: np.ndarray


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


def fit_calibration(cache: Path, folder: Path) -> dict[str, float]:
    photos = Photos(cache / "photos")
    log.info("Fitting the prior")
    prior = _fit_prior(photos)
    log.info("Scoring the tuning photos")
    samples = list(_tuning_samples(photos))
    if not samples:
        raise ElapseError("Calibration needs photos whose split is `tune`.")
    alone, adapted = (
        [_pairs(photos, prior, sample, gallery) for sample in samples] for gallery in (False, True)
    )
    thresholds, floors = zip(*map(_thresholds, (alone, adapted)), strict=True)
    arrays = {
        "means": prior.means,
        "whitening": prior.whitening,
        "thresholds": np.array(thresholds),
        "floors": floors[0],
    }
    arrays["misses"] = _misses(alone, thresholds[0][0])
    arrays = {
        name: np.ascontiguousarray(array, np.float32 if name in ("means", "whitening") else float)
        for name, array in arrays.items()
    }
    (folder / "calibration.safetensors").write_bytes(save(arrays, {"models": matching_key()}))
    return {
        "impostor_pairs": sum(int((~pairs.same).sum()) for pairs in alone),
        "genuine_pairs": sum(int(pairs.same.sum()) for pairs in alone),
    }


def _analysed(photos: Photos, indices: np.ndarray, treatment: Treatment | None = None) -> _Sample:
    """The main faces as the product sees them, through its own finder and shape network."""
    rng = np.random.default_rng(0)

    def content(index: int) -> bytes:
        if not treatment:
            return photos.file(index)
        file = io.BytesIO()
        treatment(photos.image(index), float(photos["faces"][index, 0, 2]), rng).save(
            file, "JPEG", quality=80
        )
        return file.getvalue()

    found = [
        analysis.faces[:1]
        for analysis in analyse(PhotoFile(Path(), content(index)) for index in indices)
    ]
    faces = [face for main in found for face in main]
    return _Sample(
        indices[[bool(main) for main in found]],
        Features.of(faces),
        np.array([face.yaw for face in faces]),
    )


def _worn(image: Image.Image, face_size: float, rng: np.random.Generator) -> Image.Image:
    if rng.random() < 0.5:
        return image.filter(ImageFilter.GaussianBlur(face_size * rng.uniform(0.012, 0.04)))
    shrink = max(1, face_size / rng.uniform(22, 55))
    return image.resize((round(image.width / shrink), round(image.height / shrink)))


def _grey(image: Image.Image, face_size: float, rng: np.random.Generator) -> Image.Image:
    return image.convert("L")


def _fit_prior(photos: Photos) -> Prior:
    indices = photos.indices("train")
    bands = np.log1p(np.nan_to_num(photos["age"][indices], nan=40)).round(1)
    weights = rarity(bands, 0.4) * rarity(photos["set"][indices], 0.4)
    chosen = np.random.default_rng(0).choice(
        indices, min(PRIOR_PHOTOS, len(indices)), replace=False, p=weights / weights.sum()
    )
    sample = _analysed(photos, chosen)
    plain = sample.features[~sample.features.hard]
    kernel = age_weights(plain.ages) + 1e-5
    means = kernel @ plain.codes / kernel.sum(1, keepdims=True)

    def offsets(features: Features) -> np.ndarray:
        return features.codes - at_ages(means, features.ages)

    # What blurred, grey or side-on faces share is no part of anyone's identity, and is projected out.
    treated = [_analysed(photos, chosen[:400], treatment).features for treatment in (_worn, _grey)]
    turned = [sample.features[side * sample.yaws > 50] for side in (-1, 1)]
    nuisances = np.array(
        [offsets(features).mean(0) for features in treated + turned if len(features)]
    )
    keep = np.eye(CODE_SIZE) - np.linalg.pinv(nuisances) @ nuisances
    variances, directions = np.linalg.eigh(np.cov((offsets(sample.features) @ keep).T))
    return Prior(
        means, keep @ (directions / np.sqrt(variances / variances.mean() + WHITENING_RIDGE))
    )


def _tuning_samples(photos: Photos) -> Iterator[_Sample]:
    """Strangers are paired within a set: those from one era, place and camera are the likest."""
    for name in np.unique(photos["set"][photos.indices("tune")]):
        indices = photos.indices("tune", photos["set"] == name)[:SET_PHOTOS]
        yield _analysed(photos, indices)
        yield _analysed(photos, indices[:400], _worn)


def _pairs(photos: Photos, prior: Prior, sample: _Sample, as_gallery: bool) -> _Pairs:
    features, people = sample.features, photos["person"][sample.indices]
    vectors = Scorer(prior, features if as_gallery else None).vectors(features)
    groups = np.unique(photos["group"][sample.indices], return_inverse=True)[1]
    a, b = np.triu_indices(len(features), 1)
    same = (people[a] == people[b]) & (people[a] != "")
    return _Pairs(
        (vectors @ vectors.T)[a, b],
        features.ages[a],
        features.ages[b],
        features.hard[a] & features.hard[b],
        same,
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
    pairs = max(sets[::2], key=lambda p: np.abs(p.first_ages - p.second_ages)[p.same].sum())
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
