"""A head's texture: the photos where they saw it, else its mirror image, else a smooth guess."""

from collections.abc import Sequence

import cv2
import numpy as np

from elapse.rendering.atlas import Atlas
from elapse.rendering.filling import SKETCH, continued, mixed, resized
from elapse.rendering.sight import Sight

MIRRORED_TINT, GUESSED_TINT = (40, 130, 255), (255, 60, 170)
# How much better another photo must see a region to take it from the first.
_FIRST_ADVANTAGE = 0.12


class Skin:
    def __init__(self, atlas: Atlas, sights: Sequence[Sight]) -> None:
        self._atlas = atlas
        texture, self._own = _best_seen(atlas, sights)
        own, mirrored = self._own, self._own[:, ::-1]
        self._borrowed = borrowed = (1 - own) * mirrored
        # One side is often in shade. The mirror image takes on the light of the side that it joins.
        mirror = _relit(cv2.flip(texture, 1), texture, own * mirrored, 0.75)
        texture = cv2.blendLinear(texture, mirror, own + 1e-3, borrowed)
        seen = np.max([sight.seen for sight in sights], 0)
        small, hair = resized(texture, SKETCH), atlas.painted((seen + 1e-3) * atlas.scalp)
        guess = mixed(
            continued(small, hair), continued(small, own + borrowed), resized(atlas.back, SKETCH)
        )
        self.colours = mixed(texture, resized(guess, atlas.size), own + borrowed)

    def texture(self, tinted: bool) -> np.ndarray:
        """In RGBA; `tinted` shows the regions that no photo saw."""
        colours = self.colours
        if tinted:
            guessed = 1 - self._own - self._borrowed
            for tint, share in ((MIRRORED_TINT, self._borrowed), (GUESSED_TINT, guessed)):
                colours = mixed(np.full_like(colours, tint), colours, 0.55 * share)
        texture = cv2.cvtColor(colours, cv2.COLOR_RGB2RGBA)
        texture[..., 3] = self._atlas.opacity
        return texture


def _best_seen(atlas: Atlas, sights: Sequence[Sight]) -> tuple[np.ndarray, np.ndarray]:
    texture, own = sights[0].texture()
    if len(sights) == 1:
        return texture, own
    best = own * _squareness(atlas, sights[0]) + _FIRST_ADVANTAGE * own
    for sight in sights[1:]:
        other, seen = sight.texture()
        quality = seen * _squareness(atlas, sight)
        share = seen * (0.5 + 4 * (quality - best)).clip(0, 1)
        share = np.maximum(share, seen * (1 - own))
        texture = mixed(_relit(other, texture, own * seen, 1), texture, share)
        own, best = np.maximum(own, seen), np.maximum(best, quality)
    return texture, own


def _squareness(atlas: Atlas, sight: Sight) -> np.ndarray:
    """How squarely the camera faced each region, too blurred to follow a nose or a lip."""
    coarse = cv2.GaussianBlur(
        resized(atlas.painted(sight.facing.astype(np.float32)), SKETCH), (0, 0), 4
    )
    return resized(coarse, atlas.size)


def _relit(texture: np.ndarray, like: np.ndarray, shared: np.ndarray, amount: float) -> np.ndarray:
    """The texture in the other's light, as measured where both were seen."""
    lighting = continued(cv2.addWeighted(like, 0.5, texture, -0.5, 128), shared)
    lighting = resized(cv2.GaussianBlur(lighting, (0, 0), 2), len(texture))
    return cv2.addWeighted(texture, 1, lighting, 2 * amount, -256 * amount)
