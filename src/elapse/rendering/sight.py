"""What one photo saw of a head: its shape, and how far to trust the photo at each vertex."""

import cv2
import numpy as np

from elapse.rendering import skull
from elapse.rendering.atlas import Atlas
from elapse.rendering.backdrop import MASK_SIZE, backdrop, outside_head
from elapse.rendering.filling import continued, ramp, resized, sampled
from elapse.rendering.pose import Pose
from elapse.rendering.shot import Shot
from elapse.rendering.surface import Surface, smoothed

_NECK_SHADE = 0.85
_NOSE_TIP, _CHIN = 1, 152
_THROAT = np.array([(across, down) for across in (0.45, 0.5, 0.55) for down in (0.02, 0.04, 0.06)])


class Sight:
    def __init__(self, atlas: Atlas, shot: Shot) -> None:
        self._atlas, self._pixels = atlas, shot.pixels
        self.pose = Pose.in_perspective(atlas.mean_face, shot.mesh)
        self.shape = self.pose.to_head(shot.mesh)
        self.skull = skull.whole_head(self.shape)
        vertices, triangles, self.normals = smoothed(self.skull, atlas.triangles)
        self.surface = Surface(vertices, triangles)
        self._places = places = self.pose.to_picture(vertices)[:, :2] / len(shot.pixels)
        in_photo = resized(shot.inside.astype(np.float32), MASK_SIZE)
        self._outside = outside_head(vertices, places) * in_photo

        toward_camera = self.pose.toward_camera(vertices)
        self.facing = (self.normals * toward_camera).sum(1)
        self._colours = sampled(resized(shot.pixels, 256), places).astype(np.float32)
        behind = sampled(continued(shot.pixels, self._outside), places)
        like_background = ramp(np.abs(self._colours - behind).max(1), 55, 25)
        self.seen = self._trust(toward_camera) * ramp(sampled(in_photo, places), 0.5, 1)
        # Ears, jaws and outlines are never fitted exactly, so there colour tells the head from the rest.
        doubtful = np.maximum(
            atlas.sides * ramp(self.facing, 0.8, 0.6), ramp(self.facing, 0.55, 0.35)
        )
        self.seen *= 1 - doubtful * like_background
        self.seen *= 1 - self._past_the_nose(vertices)

    def texture(self) -> tuple[np.ndarray, np.ndarray]:
        """The photo laid out in the atlas, and the share of each texel that it really saw."""
        atlas = self._atlas
        texels = self._places @ (1, 1j) * len(self._pixels) - (0.5 + 0.5j)
        source = atlas.painted(texels.astype(np.complex64))
        texture = cv2.remap(
            self._pixels, source, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        return texture, ramp(cv2.blur(atlas.painted(self.seen), (atlas.size // 48,) * 2), 0.3, 1)

    def surroundings(self) -> np.ndarray:
        across, down, _ = self.surface.vertices.T
        jaw = self.seen * self._atlas.on_face * (down > 0.4) * (np.abs(across) > 0.5) + 1e-6
        skin = _NECK_SHADE * np.average(self._colours, 0, jaw)
        chin = self.pose.to_picture(self.shape[_CHIN])[1] / len(self._pixels)
        throat = np.median(sampled(self._pixels, _THROAT + np.array([0, chin])), 0)
        # Unless a collar or a beard hides it, the photo's own neck gives the colour.
        is_skin = ramp(np.abs(_hues(throat) - _hues(skin)).max(), 0.07, 0.04)
        return backdrop(self._pixels, self._outside, skin + 0.8 * is_skin * (throat - skin))

    def _past_the_nose(self, vertices: np.ndarray) -> np.ndarray:
        """In a profile, a nose that is fitted too long lands on whatever is behind it."""
        across, down, _ = (vertices - self.shape[_NOSE_TIP]).T
        on_face = self._atlas.on_face * ramp(down, -0.6, -0.45) * ramp(down, 0.15, 0.05)
        hues = _hues(self._colours)
        skin = np.average(hues, 0, on_face * self.seen + 1e-6)
        unlike_skin = ramp(np.abs(hues - skin)[:, [0, 2]].max(1), 0.04, 0.08)
        side_on = ramp(np.abs(self.pose.rotation[2, 0]), 0.6, 0.8)
        return on_face * ramp(np.abs(across), 0.25, 0.15) * unlike_skin * side_on

    def _trust(self, toward_camera: np.ndarray) -> np.ndarray:
        """At grazing angles the photo may show background."""
        # The far side has a better-seen twin; the near side has nothing better.
        doubt = ((self.normals * (-1, 1, 1) * toward_camera).sum(1) - self.facing).clip(0)
        face = ramp(self.facing - 0.6 * doubt.clip(0, 0.5), 0, 0.2)
        cranium = ramp(self.facing - 1.5 * doubt, 0.2, 0.4)
        on_face, hidden = self._atlas.on_face, self.surface.hidden(toward_camera, self.normals)
        return (on_face * face + (1 - on_face) * cranium) * ~hidden


def _hues(colours: np.ndarray) -> np.ndarray:
    return colours / (colours.sum(-1, keepdims=True) + 30)
