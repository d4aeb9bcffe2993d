"""A triangle mesh that can be ray-cast. Open3D's ray caster needs no display or OpenGL."""

from dataclasses import dataclass

import numpy as np
import open3d as o3d

_FAR = 4


@dataclass(frozen=True)
class Hits:
    """What each ray met. A miss has the triangle number one past the last."""

    triangle: np.ndarray
    along_first_edge: np.ndarray
    along_second_edge: np.ndarray


class Surface:
    def __init__(self, vertices: np.ndarray, triangles: np.ndarray) -> None:
        self.vertices, self.triangles = vertices, triangles
        self._scene = o3d.t.geometry.RaycastingScene()
        self._scene.add_triangles(vertices.astype(np.float32), triangles.astype(np.uint32))

    def look(
        self, corner: np.ndarray, axes: np.ndarray, span: float, size: int, closeness: float = 0
    ) -> Hits:
        """Cast rays through a square of `size` pixels. `axes` is right, down, forward."""
        steps = ((np.arange(size) + 0.5) * span / size)[:, None]

        def rays_through(points: np.ndarray, forward: np.ndarray | float) -> np.ndarray:
            directions = forward + closeness * points
            return np.hstack([points - _FAR * directions, directions])

        across = rays_through(corner + steps * axes[0], axes[2])
        down = rays_through(steps * axes[1], 0)
        # Whole rows at a time: NumPy is slow to broadcast over a last axis of six.
        rays = np.tile(down.astype(np.float32), size) + across.astype(np.float32).ravel()
        found = self._scene.cast_rays(o3d.core.Tensor.from_numpy(rays.reshape(size, size, 6)))
        triangle = np.minimum(found["primitive_ids"].numpy(), len(self.triangles)).astype(np.intp)
        weights = found["primitive_uvs"].numpy()
        return Hits(triangle, weights[..., 0].copy(), weights[..., 1].copy())

    def hidden(self, toward_camera: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """Which vertices another part of the surface hides from the camera."""
        starts = self.vertices + 0.03 * normals
        rays = np.hstack([starts, toward_camera])
        return self._scene.test_occlusions(rays.astype(np.float32)).numpy()

    def spread(self, values: np.ndarray, hits: Hits, missed: float) -> np.ndarray:
        """One real or complex value for each vertex, interpolated to every ray."""
        corners = np.vstack([values[self.triangles], np.full((1, 3), missed, values.dtype)]).T
        result = corners[0].take(hits.triangle)
        result += (corners[1] - corners[0]).take(hits.triangle) * hits.along_first_edge
        result += (corners[2] - corners[0]).take(hits.triangle) * hits.along_second_edge
        return result


def smoothed(vertices: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, ...]:
    """Vertices, triangles and normals after Loop subdivision, which numbers any shape alike."""
    mesh = o3d.geometry.TriangleMesh(
        o3d.utility.Vector3dVector(vertices.astype(np.float64)),
        o3d.utility.Vector3iVector(triangles.astype(np.int32)),
    ).subdivide_loop(1)
    mesh.compute_vertex_normals()
    return np.array(mesh.vertices), np.array(mesh.triangles), np.array(mesh.vertex_normals)


def planes(values: np.ndarray) -> np.ndarray:
    """Complex values as OpenCV's two-channel picture; real ones as they are."""
    return values[..., None].view(np.float32) if np.iscomplexobj(values) else values
