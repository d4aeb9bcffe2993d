"""Greying and darkening hair. Few training photos show it, so the decoder would only streak it."""

import cv2
import numpy as np

from elapse.engine.faces.crops import HEAD_SIZE
from elapse.rendering.filling import ramp
from elapse.rendering.skull import OUTLINE

# How grey typical hair is at each of these ages.
GREYNESS = ((38, 50, 62, 75, 85), (0, 0.16, 0.45, 0.72, 0.8))
# Grey hair's level from 0 to 1, and how much more its strands stand out than dark hair's.
_GREY, _STRANDS = 0.58, 1.7
_SEEDS = 96
_BROWS = [70, 63, 105, 66, 107, 336, 296, 334, 293, 300]


class Hair:
    def __init__(self, head: np.ndarray, mesh: np.ndarray, inside: np.ndarray) -> None:
        """All are in the head crop, and `inside` masks the photo."""
        self.mask = _mask(head, mesh, inside)
        colours = head.astype(np.float32) / 255
        level = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
        weights = self.mask + 1e-6
        usual = np.average(level, weights=weights)
        contrast = np.average(abs(level - cv2.blur(level, (7, 7))), weights=weights**4)
        # Hair is lit as the rest of the photo is. If it shows no strands, much grey looks like fog.
        lit = _GREY * min(1, np.quantile(level[inside > 0], 0.97) / 0.7)
        grey = max(usual, min(lit, usual + 0.08 + 12 * contrast))
        strands = 1 + (_STRANDS - 1) * (1 - usual / max(grey, 1e-3))
        greyed = np.maximum(level, (grey + strands * (level - usual)).clip(0, 1.3 * grey))
        self._greying = self.mask[..., None] * (greyed[..., None] - colours)
        self._strands = self.mask * (strands - 1)
        # Only hair that is grey is darkened, and to a neutral brown: its old colour is unknown.
        tint = np.ptp(np.average(colours.reshape(-1, 3), 0, weights.ravel()))
        faded = ramp(usual, 0.2, 0.4) * ramp(tint / (usual + 0.05), 0.45, 0.25)
        # What is burnt out to white is a backdrop.
        faded = faded * ramp(level, 0.95, 0.8)
        self._darkening = (
            (faded * self.mask)[..., None] * colours * np.array([-0.62, -0.68, -0.73], np.float32)
        )

    def change(self, source_age: float, age: float) -> tuple[np.ndarray, np.ndarray]:
        """What to add to the colours, from -1 to 1, and to the gain of the finest detail."""
        before, after = np.interp([source_age, age], *GREYNESS).tolist()
        if after < before:
            share = (before - after) / max(before, 0.45)
            return share * self._darkening, 0 * self._strands
        share = (after - before) / (1 - before)
        return share * self._greying, share * self._strands


def _mask(head: np.ndarray, mesh: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """How likely each pixel is hair: by where it lies, and by whether it looks like skin or scenery."""
    size = HEAD_SIZE // 2
    small = cv2.resize(head, (size, size), interpolation=cv2.INTER_AREA)
    seen = cv2.resize(inside, (size, size), interpolation=cv2.INTER_NEAREST) > 0
    looks = cv2.cvtColor(small, cv2.COLOR_RGB2Lab) * np.array([0.45, 1, 1], np.float32)
    outline, brows = mesh[OUTLINE, :2] / 2, mesh[_BROWS, 1].min() / 2
    face = cv2.fillPoly(np.zeros((size, size), np.uint8), [outline.round().astype(np.int32)], (1,))
    beyond = cv2.distanceTransform(1 - face, cv2.DIST_L2, 3)
    rows = np.arange(size, dtype=np.float32)[:, None]
    # Hair reaches further above the face than beside it.
    reach = beyond / (8 + 8 * ramp(rows, brows + 2, brows - 14))
    skin = (cv2.erode(face, np.ones((7, 7))) > 0) & (rows > brows + 9)
    skin &= looks[..., 0] >= np.quantile(looks[skin][:, 0], 0.15) if skin.any() else False
    crown = (reach > 0.2) & (reach < 0.7) & (rows < brows + 2)
    scenery = (reach > 1.7) & (rows < brows + 30)
    flushed = _likelihood(looks * np.array([0.4, 0.6, 0.6], np.float32), skin & seen)
    hair, skin, scenery = (_likelihood(looks, seeds & seen) for seeds in (crown, skin, scenery))
    below = ramp(rows, brows, brows + 7)
    # Ears are darker and redder than cheeks.
    skin = skin * (0.3 + 3 * ramp(reach, 0.5, 0)) + 2 * flushed * below
    scenery *= 0.6 + 2 * ramp(reach, 0.4, 1.4) + 7 * ramp(rows, brows - 6, brows + 24)
    chance = hair / (hair + skin + scenery + 2e-3)
    chance *= seen * ramp(reach, 2.1, 1.3) * ramp(rows, size - 8, size - 26)
    # Away from the face, only what shows strands counts.
    grain = cv2.medianBlur(abs(looks[..., 0] - cv2.blur(looks[..., 0], (3, 3))), 5)
    # A smooth shadow within the hair would otherwise stay as a dark patch.
    grain = cv2.morphologyEx(grain, cv2.MORPH_CLOSE, np.ones((11, 11)))
    chance *= np.maximum(ramp(reach, 1, 0.45), ramp(grain, 0.15, 0.5))
    chance *= 1 - face * ramp(rows, brows - 5, brows - 2)
    chance = cv2.GaussianBlur(chance.astype(np.float32), (0, 0), 1)
    places = np.linspace(-1, 1, size, dtype=np.float32)
    # Nothing may reach the crop's edge, where it would show as a seam.
    chance = ramp(chance, 0.1, 0.8) * np.outer(ramp(abs(places), 1, 0.9), ramp(abs(places), 1, 0.8))
    return cv2.resize(chance, (HEAD_SIZE, HEAD_SIZE))


def _likelihood(looks: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    samples = looks[seeds][:: seeds.sum() // _SEEDS + 1]
    apart = (looks**2).sum(2)[..., None] - 2 * looks @ samples.T + (samples**2).sum(1)
    return np.exp(-apart.clip(0, 2000) / 60).sum(2) / max(1, len(samples))
