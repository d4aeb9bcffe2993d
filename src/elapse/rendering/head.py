"""A photographed head in 3D, and views of it turned, in front of its own surroundings."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from elapse.rendering.atlas import Atlas
from elapse.rendering.filling import mixed, ramp, resized
from elapse.rendering.pose import projected, rotation
from elapse.rendering.shot import Shot
from elapse.rendering.sight import Sight
from elapse.rendering.skin import Skin
from elapse.rendering.skull import PIVOT, PORTRAIT_SPAN
from elapse.rendering.surface import Hits, planes
from elapse.rendering.wavefront import TexturedMesh

_STUDIO, _CLAY, _WIRE = (30, 34, 41), (226, 214, 200), (120, 200, 255)
_LIGHT = np.array([-0.35, -0.45, -0.82])
_SUBPIXEL_BITS = 4
# Views that follow the mouse cast a ray for every other pixel. The texture is still read for each.
_QUICK_SIZES = range(400, 600)
_LONGEST_STEP = 5


class Head:
    def __init__(self, atlas: Atlas, shots: Sequence[Shot]) -> None:
        """The first shot gives the shape, camera and surroundings. The rest add to the texture."""
        sights = [Sight(atlas, shot) for shot in shots]
        self._atlas, self._sight, self._skin = atlas, sights[0], Skin(atlas, sights)
        self._surface, self._closeness = sights[0].surface, sights[0].pose.closeness
        surroundings = sights[0].surroundings()
        self._layers = cache(
            lambda size: [resized(x, size) for x in (shots[0].pixels, surroundings)]
        )
        self._inside = cache(lambda size: resized(shots[0].inside.astype(np.float32), size))
        self._texture = cache(self._skin.texture)

    def view(
        self, yaw: float, pitch: float = 0, size: int = 512, style: str = "textured"
    ) -> np.ndarray:
        """`style` may also be `filled`, `shaded` or `wireframe`."""
        axes = rotation(yaw, pitch)
        # Rays are cast only where the head can be.
        reach = self._in_view(self._surface.vertices, axes, size)[:, :2]
        left, top = np.clip(reach.min(0) - 2, 0, size - 1).astype(int)
        side = int(np.ceil(np.ptp(reach, axis=0).max())) + 5
        pixel = PORTRAIT_SPAN / size
        corner = (pixel * np.array([left, top]) - PORTRAIT_SPAN / 2 + (axes @ PIVOT)[:2]) @ axes[:2]
        rays = side // 2 if size in _QUICK_SIZES else side
        hits = self._surface.look(corner, axes, pixel * side, rays, self._closeness)
        texels = _enlarged(planes(self._surface.spread(self._atlas.texels, hits, -99)), side)
        head = cv2.remap(self._texture(style == "filled"), texels, None, cv2.INTER_LINEAR)
        opacity, edge = cv2.extractChannel(head, 3), (3, 3) if rays == side else (5, 5)
        # Soften the silhouette inward only: outside it there is no colour to blend.
        opacity = cv2.min(opacity, cv2.blur(cv2.erode(opacity, np.ones(edge)), edge))
        if style in ("textured", "filled"):
            view, head = self._backdrop(axes, size), cv2.cvtColor(head, cv2.COLOR_RGBA2RGB)
        else:
            view = np.tile(np.array(_STUDIO, np.uint8), (size, size, 1))
            head = resized(self._clay(hits, axes, 1 if style == "shaded" else 0.3), side)
        behind = view[top : top + side, left : left + side]
        shown = slice(len(behind)), slice(behind.shape[1])
        behind[:] = mixed(head[shown], behind, opacity[shown] * np.float32(1 / 255))
        if style == "wireframe":
            corners = self._in_view(self._sight.skull, axes, size)[self._atlas.triangles, :2]
            draw_wires(view, corners[self._atlas.solid[self._atlas.triangles].all(1)])
        return view

    def view_points(self, yaw: float, pitch: float, size: int) -> np.ndarray:
        """Where the face's points fall in that view."""
        return self._in_view(self._sight.shape, rotation(yaw, pitch), size)

    def mesh(self) -> TexturedMesh:
        triangles = self._surface.triangles
        return TexturedMesh(
            self._surface.vertices,
            self._sight.normals,
            self._atlas.places,
            triangles[self._atlas.solid[triangles].all(1)],
            self._skin.colours,
        )

    def _backdrop(self, axes: np.ndarray, size: int) -> np.ndarray:
        """Near the photo's own angle, its hair and ears still fit behind the head."""
        photo, surroundings = self._layers(size)
        cosine = (np.trace(axes.T @ self._sight.pose.rotation) - 1) / 2
        share = ramp(np.degrees(np.arccos(np.clip(cosine, -1, 1))), 18, 8)
        return (
            mixed(photo, surroundings, share * self._inside(size)) if share else surroundings.copy()
        )

    def _in_view(self, points: np.ndarray, axes: np.ndarray, size: int) -> np.ndarray:
        turned = projected(points @ axes.T, self._closeness) - axes @ PIVOT
        return (turned / PORTRAIT_SPAN + (0.5, 0.5, 0)) * size

    def _clay(self, hits: Hits, axes: np.ndarray, brightness: float) -> np.ndarray:
        light = brightness * (0.2 + 0.8 * (self._sight.normals @ (_LIGHT @ axes)).clip(0))
        lit = self._surface.spread(light.astype(np.float32), hits, 0)
        return cv2.merge([cv2.convertScaleAbs(lit, alpha=level) for level in _CLAY])


def _enlarged(texels: np.ndarray, side: int) -> np.ndarray:
    """Smoothly, except across an outline, where neighbouring rays met far-apart places."""
    if len(texels) == side:
        return texels
    smooth, nearest = (
        cv2.resize(texels, (side, side), interpolation=method)
        for method in (cv2.INTER_LINEAR, cv2.INTER_NEAREST_EXACT)
    )
    close = cv2.inRange(
        smooth - nearest, np.full(2, -_LONGEST_STEP, float), np.full(2, _LONGEST_STEP, float)
    )
    return cv2.copyTo(smooth, close, nearest)


def draw_wires(picture: np.ndarray, corners: np.ndarray) -> None:
    """Outline those of the triangles that face the camera."""
    first, second = ((corners[:, k] - corners[:, 0]) @ (1, 1j) for k in (1, 2))
    facing = corners[(first.conj() * second).imag < 0] - 0.5
    outlines = (facing * 2**_SUBPIXEL_BITS).round().astype(np.int32)
    cv2.polylines(picture, list(outlines), True, _WIRE, 1, cv2.LINE_AA, _SUBPIXEL_BITS)
