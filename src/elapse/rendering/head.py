"""A photographed head in 3D, and views of it turned, in front of its own surroundings."""

import cv2
import numpy as np

from elapse.rendering import skull
from elapse.rendering.atlas import Atlas
from elapse.rendering.backdrop import MASK_SIZE, backdrop, outside_head
from elapse.rendering.filling import SKETCH, continued, mixed, ramp, resized, sampled
from elapse.rendering.pose import Pose, rotation
from elapse.rendering.skull import PIVOT, PORTRAIT_SPAN
from elapse.rendering.surface import Surface, planes, smoothed

_NECK_SHADE = 0.85


class Head:
    def __init__(
        self, atlas: Atlas, portrait: np.ndarray, points: np.ndarray, inside: np.ndarray
    ) -> None:
        """`points` is the fitted face in the portrait's pixels; `inside` masks the real photo."""
        self._atlas = atlas
        self.pose = Pose.fitted(atlas.mean_face, points)
        self.shape = self.pose.to_head(points)
        vertices, triangles, normals = smoothed(skull.whole_head(self.shape), atlas.triangles)
        self._surface = Surface(vertices, triangles)
        places = self.pose.to_picture(vertices)[:, :2] / len(portrait)
        in_photo = resized(inside.astype(np.float32), MASK_SIZE)
        outside = outside_head(vertices, places) * in_photo

        colours = sampled(resized(portrait, 256), places).astype(np.float32)
        unlike_background = np.abs(colours - sampled(continued(portrait, outside), places)).max(1)
        # Ears and jaws vary too much to fit exactly, so there colour tells the head from what is behind it.
        seen = self._facing(normals) * ramp(sampled(in_photo, places), 0.5, 1)
        seen *= 1 - atlas.sides * ramp(normals @ -self.pose.rotation[2], 0.8, 0.6) * ramp(
            unlike_background, 55, 25
        )
        self._texture = self._textured(portrait, places, seen)
        jaw = seen * atlas.on_face * (vertices[:, 1] > 0.4) * (np.abs(vertices[:, 0]) > 0.5) + 1e-6
        self._backdrop = backdrop(portrait, outside, _NECK_SHADE * np.average(colours, 0, jaw))
        self._backdrops: dict[int, np.ndarray] = {}

    def view(self, yaw: float, pitch: float = 0, size: int = 512) -> np.ndarray:
        axes = rotation(yaw, pitch)
        corner = PIVOT - PORTRAIT_SPAN / 2 * (axes[0] + axes[1])
        # Rays are cast only where the head can be.
        reach = (self._surface.vertices - corner) @ axes[:2].T * size / PORTRAIT_SPAN
        left, top = np.clip(reach.min(0) - 2, 0, size - 1).astype(int)
        side = int(np.ceil(np.ptp(reach, axis=0).max())) + 5
        pixel = PORTRAIT_SPAN / size
        hits = self._surface.look(
            corner + pixel * (left * axes[0] + top * axes[1]), axes, pixel * side, side
        )
        texels = planes(self._surface.spread(self._atlas.texels, hits, -9))[
            : size - top, : size - left
        ]
        head = cv2.remap(self._texture, texels, None, cv2.INTER_LINEAR)
        opacity = cv2.extractChannel(head, 3)
        # Soften the silhouette inward only: outside it there is no colour to blend.
        opacity = cv2.min(opacity, cv2.blur(cv2.erode(opacity, np.ones((3, 3))), (3, 3)))
        if size not in self._backdrops:
            self._backdrops[size] = resized(self._backdrop, size)
        view = self._backdrops[size].copy()
        behind = view[top : top + side, left : left + side]
        behind[:] = mixed(
            cv2.cvtColor(head, cv2.COLOR_RGBA2RGB), behind, opacity * np.float32(1 / 255)
        )
        return view

    def view_points(self, yaw: float, pitch: float, size: int) -> np.ndarray:
        """Where the face's points fall in that view."""
        turned = (self.shape - PIVOT) @ rotation(yaw, pitch).T
        return (turned / PORTRAIT_SPAN + (0.5, 0.5, 0)) * size

    def _facing(self, normals: np.ndarray) -> np.ndarray:
        """How far to trust the photo at each vertex. At grazing angles it may show background."""
        toward_camera = -self.pose.rotation[2]
        facing = normals @ toward_camera
        # The far side has a better-seen twin; the near side has nothing better.
        doubt = (normals * (-1, 1, 1) @ toward_camera - facing).clip(0)
        on_face = self._atlas.on_face
        face, cranium = (
            ramp(facing - 0.6 * doubt.clip(0, 0.5), 0, 0.2),
            ramp(facing - 1.5 * doubt, 0.2, 0.4),
        )
        return (on_face * face + (1 - on_face) * cranium) * ~self._surface.hidden(
            toward_camera, normals
        )

    def _textured(self, portrait: np.ndarray, places: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """The atlas in RGBA: the photo where it was seen, else its mirror image, else a smooth guess."""
        atlas = self._atlas
        source = atlas.painted(
            (places @ (1, 1j) * len(portrait) - (0.5 + 0.5j)).astype(np.complex64)
        )
        texture = cv2.remap(portrait, source, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        own = ramp(cv2.blur(atlas.painted(seen), (atlas.size // 48,) * 2), 0.3, 1)
        mirror = cv2.flip(texture, 1)
        # One side is often in shade. The mirror image takes on the light of the side that it joins.
        lighting = continued(cv2.addWeighted(texture, 0.5, mirror, -0.5, 128), own * own[:, ::-1])
        mirror = cv2.addWeighted(
            mirror, 1, resized(cv2.GaussianBlur(lighting, (0, 0), 2), atlas.size), 1.5, -192
        )
        borrowed = (1 - own) * own[:, ::-1]
        texture = cv2.blendLinear(texture, mirror, own + 1e-3, borrowed)
        small, hair = resized(texture, SKETCH), atlas.painted((seen + 1e-3) * atlas.scalp)
        guess = mixed(
            continued(small, hair), continued(small, own + borrowed), resized(atlas.back, SKETCH)
        )
        texture = cv2.cvtColor(
            mixed(texture, resized(guess, atlas.size), own + borrowed), cv2.COLOR_RGB2RGBA
        )
        texture[..., 3] = atlas.opacity
        return texture
