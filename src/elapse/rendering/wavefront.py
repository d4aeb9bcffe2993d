"""A textured head as a Wavefront OBJ file, which Blender and MeshLab open."""

import io
from dataclasses import dataclass

import numpy as np

# Half an adult face's width. A photo does not show the true size.
_METRES_A_UNIT = 0.072
# The format's y is up, and its z is toward the viewer.
_AXES = np.array([1, -1, -1])


@dataclass(frozen=True)
class TexturedMesh:
    vertices: np.ndarray
    normals: np.ndarray
    places: np.ndarray
    """In the texture, from 0 to 1 rightward and downward."""
    triangles: np.ndarray
    texture: np.ndarray

    def as_obj(self, note: str, materials: str, texture_share: float) -> str:
        """`texture_share` is how much of its file's height the texture takes, from the top."""
        used, triangles = np.unique(self.triangles, return_inverse=True)
        text = io.StringIO()
        text.write(f"# {note}\nmtllib {materials}\no synthetic_head\nusemtl skin\n")
        np.savetxt(text, self.vertices[used] * _AXES * _METRES_A_UNIT, "v %.6f %.6f %.6f")
        np.savetxt(text, self.places[used] * (1, -texture_share) + (0, 1), "vt %.6f %.6f")
        np.savetxt(text, self.normals[used] * _AXES, "vn %.4f %.4f %.4f")
        np.savetxt(text, np.repeat(triangles.reshape(-1, 3) + 1, 3, 1), "f" + " %d/%d/%d" * 3)
        return text.getvalue()


def material(note: str, texture: str) -> str:
    return f"# {note}\nnewmtl skin\nKa 1 1 1\nKd 1 1 1\nKs 0 0 0\nmap_Kd {texture}\n"
