"""Learning the mean face, its shape basis and the head's triangulation from model-labelled meshes."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from scipy.spatial import Delaunay, KDTree

from elapse.engine.networks.shape import FORM_SIZE
from elapse.rendering import skull
from elapse.rendering.pose import Pose
from elapse.training.data.photos import Photos
from elapse.training.data.shards import FACE_MODEL_FILE
from elapse.training.preparation.sources import teacher_file

MESHES = 12000
MIRROR = np.array([-1, 1, 1])


def learn_face_model(data: Path, cache: Path) -> None:
    photos = Photos(cache / "photos")
    meshes = np.array([*map(photos.mesh, photos.spread(MESHES, photos.has_mesh))])
    # The reference only says which points mirror each other, and which way is level and ahead.
    reference = _reference_points(data)
    twins = KDTree(reference).query(reference * MIRROR)[1]
    mean = reference
    for _ in range(2):
        shapes = np.array([Pose.fitted(mean, mesh).to_head(mesh) for mesh in meshes])
        shapes = np.concatenate([shapes, shapes[:, twins] * MIRROR])
        cheeks = shapes.mean(0)[skull.CHEEK_EDGES]
        shapes = (shapes - cheeks.mean(0)) / (np.ptp(cheeks[:, 0]) / 2)
        mean = shapes.mean(0)
    variances, directions = np.linalg.eigh(np.cov(shapes.reshape(len(shapes), -1).T))
    basis = (directions * np.sqrt(variances.clip(0))).T[::-1][:FORM_SIZE]
    # SciPy winds anticlockwise in the atlas, which would point the normals into the head.
    triangles = Delaunay(skull.atlas_coordinates(skull.whole_head(mean, ears=0))).simplices[:, ::-1]
    model = {
        "mean": mean.astype(np.float32),
        "basis": basis.reshape(FORM_SIZE, -1, 3).astype(np.float32, order="C"),
        "triangles": triangles.astype(np.int32, order="C"),
        "twins": twins,
    }
    save_file(model, cache / FACE_MODEL_FILE)


def _reference_points(data: Path) -> np.ndarray:
    lines = teacher_file(data, "mesh/canonical_face_model.obj").decode().splitlines()
    return np.array([line.split()[1:] for line in lines if line.startswith("v ")], float) * (
        1,
        -1,
        -1,
    )
