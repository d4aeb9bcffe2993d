"""A photographed head in 3D, and views of it turned, in front of its own surroundings."""

import cv2
import numpy as np

from elapse.rendering import skull
from elapse.rendering.filling import continued, mixed, ramp, resized
from elapse.rendering.pose import Pose, rotation
from elapse.rendering.skull import PIVOT, PORTRAIT_SPAN
from elapse.rendering.surface import Surface, smoothed

_SMOOTHING_ROUNDS = 2
_MASK_SIZE = 128


class Atlas:
    """The flat layout of the head's surface, shared by every head."""

    def __init__(self, mean_face: np.ndarray, triangles: np.ndarray, size: int = 1024) -> None:
        self.mean_face, self.triangles, self.size = mean_face, triangles, size
        mean_head = skull.whole_head(mean_face, ears=0)
        flat = np.pad(skull.atlas_coordinates(mean_head), ((0, 0), (0, 1)))
        flat, fine_triangles, _ = smoothed(flat, triangles, _SMOOTHING_ROUNDS)
        self.texels = (flat[:, :2] @ (1, 1j) * size - (0.5 + 0.5j)).astype(np.complex64)
        self._surface = Surface(flat, fine_triangles)
        # What is painted varies slowly, so half the resolution loses nothing.
        self._hits = self._surface.look(np.zeros(3), np.eye(3), 1, size // 2)
        shape = smoothed(mean_head, triangles, _SMOOTHING_ROUNDS)[0]
        on_face = np.zeros_like(mean_head)
        on_face[: skull.FACE_POINTS] = 1
        self.on_face = ramp(smoothed(on_face, triangles, _SMOOTHING_ROUNDS)[0][:, 0], 0.2, 0.9)
        self.scalp = ramp(shape[:, 2] - shape[:, 1], 0.7, 1.1) * ramp(shape[:, 1], -0.8, -1.1)
        self.back = self.painted(ramp(shape[:, 2] - 0.6 * shape[:, 1], 0.15, 0.6))
        # Under the jaw the head fades out, and the photo's own neck shows through.
        throat = ramp(shape[:, 1] + 0.5 * shape[:, 2], 0.35, 0.95) * (1 - self.on_face)
        self.opacity = (255 * self.painted(1 - throat)).astype(np.uint8)

    def painted(self, values: np.ndarray) -> np.ndarray:
        return resized(_planes(self._surface.spread(values, self._hits, 0)), self.size)


class Head:
    def __init__(
        self, atlas: Atlas, portrait: np.ndarray, points: np.ndarray, inside: np.ndarray
    ) -> None:
        """`points` is the fitted face in the portrait's pixels; `inside` masks the real photo."""
        self._atlas = atlas
        self.pose = Pose.fitted(atlas.mean_face, points)
        self.shape = self.pose.to_head(points)
        head = skull.whole_head(self.shape)
        vertices, triangles, normals = smoothed(head, atlas.triangles, _SMOOTHING_ROUNDS)
        self._surface = Surface(vertices, triangles)
        places = self.pose.to_picture(vertices)[:, :2]
        self._source = atlas.painted((places @ (1, 1j) - (0.5 + 0.5j)).astype(np.complex64))
        in_photo = resized(inside.astype(np.float32), _MASK_SIZE)
        columns, rows = (places * _MASK_SIZE / len(portrait)).clip(0, _MASK_SIZE - 1).astype(int).T
        seen = self._seen(normals) * ramp(in_photo[rows, columns], 0.5, 1)
        self._own = cv2.blur(atlas.painted(seen), (atlas.size // 64,) * 2)
        self._scalp = atlas.painted((seen + 1e-3) * atlas.scalp)
        self._surroundings = self._outside_head(places / len(portrait)) * in_photo
        self._paint(portrait)

    def view(self, yaw: float, pitch: float = 0, size: int = 512) -> np.ndarray:
        axes = rotation(yaw, pitch)
        corner = PIVOT - PORTRAIT_SPAN / 2 * (axes[0] + axes[1])
        hits = self._surface.look(corner, axes, PORTRAIT_SPAN, size)
        texels = _planes(self._surface.spread(self._atlas.texels, hits, -9))
        head = cv2.remap(self._texture, texels, None, cv2.INTER_LINEAR)
        opacity = cv2.extractChannel(head, 3)
        # Soften the silhouette inward only: outside it there is no colour to blend.
        opacity = cv2.min(opacity, cv2.blur(cv2.erode(opacity, np.ones((3, 3))), (3, 3)))
        colours = cv2.cvtColor(head, cv2.COLOR_RGBA2RGB)
        return mixed(colours, resized(self._backdrop, size), opacity * np.float32(1 / 255))

    def view_points(self, yaw: float, pitch: float, size: int) -> np.ndarray:
        """Where the face's points fall in that view."""
        turned = (self.shape - PIVOT) @ rotation(yaw, pitch).T
        return (turned / PORTRAIT_SPAN + (0.5, 0.5, 0)) * size

    def _seen(self, normals: np.ndarray) -> np.ndarray:
        """How far to trust the photo at each vertex. At grazing angles it may show background."""
        toward_camera = -self.pose.rotation[2]
        facing = normals @ toward_camera
        # The far side has a better-seen twin; the near side has nothing better.
        twin_facing = normals * (-1, 1, 1) @ toward_camera
        doubt = (twin_facing - facing).clip(0)
        on_face = self._atlas.on_face
        trust = on_face * ramp(facing - 0.6 * doubt.clip(0, 0.5), 0, 0.2) + (1 - on_face) * ramp(
            facing - 2.5 * doubt, 0.2, 0.4
        )
        return np.asarray(trust * ~self._surface.hidden(toward_camera, normals), np.float32)

    def _outside_head(self, places: np.ndarray) -> np.ndarray:
        """The part of the portrait that stays put: all but the head, its hair and its ears."""
        above_jaw = ramp(self._surface.vertices[:, 1], 1.1, 0.3)[:, None]
        middle = places.mean(0)
        widened = middle + (places - middle) * (1 + 0.17 * above_jaw)
        mask = np.ones((_MASK_SIZE, _MASK_SIZE), np.float32)
        cv2.fillConvexPoly(mask, cv2.convexHull((widened * _MASK_SIZE).astype(np.int32)), (0,))
        return ramp(cv2.GaussianBlur(mask, (0, 0), 2.5), 0.4, 1)

    def _paint(self, portrait: np.ndarray) -> None:
        size, own = self._atlas.size, self._own
        texture = cv2.remap(
            portrait, self._source, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        texture = cv2.blendLinear(
            texture, cv2.flip(texture, 1), own + 1e-3, (1 - own) * own[:, ::-1]
        )
        known = own + (1 - own) * own[:, ::-1]
        small = resized(texture, 64)
        guess = mixed(
            continued(small, self._scalp), continued(small, known), resized(self._atlas.back, 64)
        )
        texture = mixed(texture, resized(guess, size), known)
        self._texture = cv2.cvtColor(texture, cv2.COLOR_RGB2RGBA)
        self._texture[..., 3] = self._atlas.opacity
        plain = resized(continued(portrait, self._surroundings), len(portrait))
        self._backdrop = mixed(portrait, plain, resized(self._surroundings, len(portrait)))


def _planes(values: np.ndarray) -> np.ndarray:
    """Complex values as OpenCV's two-channel picture; real ones as they are."""
    return values[..., None].view(np.float32) if np.iscomplexobj(values) else values
