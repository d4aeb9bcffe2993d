"""From a fitted mesh to a `Face`: pose, identity code, apparent age and warnings."""

from collections.abc import Sequence

import cv2
import numpy as np

from elapse.engine.faces import crops
from elapse.engine.faces.face import Face
from elapse.engine.faces.quality import is_hard, quality_warnings
from elapse.engine.faces.warping import cut
from elapse.engine.models import BATCH, Models
from elapse.engine.networks.encoder import expected_age
from elapse.engine.photos.decoding import Decoded
from elapse.rendering.pose import Pose, angles

THUMBNAIL_SIZE = 128
AGE_RANGE_SHARE = 0.8
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 88)


def describe_faces(models: Models, fitted: Sequence[tuple[Decoded, np.ndarray]]) -> list[Face]:
    """Each mesh is in the pixels of its decoded picture."""
    faces = []
    for start in range(0, len(fitted), BATCH):
        batch = fitted[start : start + BATCH]
        aligned = np.stack([identity_crop(photo.pixels, mesh) for photo, mesh in batch])
        codes, logits = (output.cpu() for output in models.encoder(models.device.pictures(aligned)))
        below = logits.softmax(1).cumsum(1).numpy()
        ranges = zip(
            *((below < (1 + side * AGE_RANGE_SHARE) / 2).sum(1).tolist() for side in (-1, 1)),
            strict=True,
        )
        for (photo, mesh), crop, code, age, age_range in zip(
            batch, aligned, codes.numpy(), expected_age(logits).tolist(), ranges, strict=True
        ):
            faces.append(_face(models, photo, mesh, crop, code, age, age_range))
    return faces


def identity_crop(pixels: np.ndarray, mesh: np.ndarray) -> np.ndarray:
    return cut(
        pixels,
        crops.aligned_frame(crops.IDENTITY_POINTS, crops.key_points(mesh)),
        crops.IDENTITY_SIZE,
    )


def _face(
    models: Models,
    photo: Decoded,
    mesh: np.ndarray,
    crop: np.ndarray,
    code: np.ndarray,
    age: float,
    age_range: tuple[float, float],
) -> Face:
    widened = crops.similarity(
        1.1 * crops.SHAPE_SIZE / THUMBNAIL_SIZE,
        THUMBNAIL_SIZE * (0.5 + 0.56j),
        crops.SHAPE_SIZE * (0.5 + 0.5j),
    )
    thumbnail = cut(photo.pixels, crops.composed(crops.mesh_frame(mesh), widened), THUMBNAIL_SIZE)
    mesh = mesh * photo.shrink
    yaw, pitch, roll = angles(Pose.fitted(models.mean_face, mesh).rotation)
    eyes = mesh[crops.KEY_VERTICES[:2]].mean(1)
    (left, right), (top, bottom) = (
        [min(max(round(end), 0), side) for end in (values.min(), values.max())]
        for values, side in zip(mesh.T[:2], photo.size, strict=True)
    )
    warnings = quality_warnings(crop, float(np.linalg.norm(eyes[0] - eyes[1])), yaw, pitch, age)
    return Face(
        (left, top, right - left, bottom - top),
        mesh.astype(np.float32),
        yaw,
        pitch,
        roll,
        age,
        (min(age_range[0], age), max(age_range[1], age)),
        # Rounded as a case stores it, so that a face scores the same enrolled or not.
        code.astype(np.float16),
        warnings,
        is_hard(warnings),
        cv2.imencode(".jpg", cv2.cvtColor(thumbnail, cv2.COLOR_RGB2BGR), _JPEG)[1].tobytes(),
    )
