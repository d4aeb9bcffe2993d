"""Rendering a face at the multi-pose paper's three yaws, and encoding each view."""

import numpy as np

from elapse.engine.faces.describing import identity_crop
from elapse.engine.faces.face import Face
from elapse.engine.matching.poses.branches import VIEW_YAWS
from elapse.engine.matching.scoring import unit
from elapse.engine.models import Models, with_models
from elapse.engine.photos.decoding import Decoded
from elapse.engine.synthesis.portrait import Portrait
from elapse.rendering.head import Head

_PORTRAIT_SIZE, _VIEW_SIZE = 224, 176


def view_crops(models: Models, photo: Decoded, face: Face) -> np.ndarray:
    """Each is turned to the side that the camera saw best, then mirrored to look right."""
    portrait = Portrait.of(photo.pixels, face.mesh / photo.shrink, models.mean_face, _PORTRAIT_SIZE)
    head, side = Head(models.small_atlas, [portrait]), 1 if face.yaw >= 0 else -1
    views = ((side * yaw, 0, _VIEW_SIZE) for yaw in VIEW_YAWS)
    crops = [identity_crop(head.view(*view), head.view_points(*view)) for view in views]
    return np.stack([crop[:, ::side] for crop in crops])


def view_codes(photo: Decoded, face: Face) -> np.ndarray:
    """The first is the mean of the photo's code and its mirror image's."""

    def encode(models: Models) -> np.ndarray:
        mirror = identity_crop(photo.pixels, face.mesh / photo.shrink)[None, :, ::-1]
        pictures = models.device.pictures(np.concatenate([mirror, view_crops(models, photo, face)]))
        return models.encoder.codes(models.encoder.depths(pictures)[-1]).cpu().numpy()

    codes = with_models(encode)
    codes[0] = unit(codes[0] + face.code)
    return codes
