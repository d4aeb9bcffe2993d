"""AIM's encoder read at other layers, as in the multi-pose paper's Table 3."""

from collections.abc import Sequence

import numpy as np

from elapse.engine.faces.describing import identity_crop
from elapse.engine.faces.face import Face
from elapse.engine.matching.coder import Coder
from elapse.engine.matching.recognisers.recogniser import AIM, Recogniser
from elapse.engine.models import Models, with_models
from elapse.engine.networks.records import matching_key
from elapse.engine.photos.decoding import Decoded


def layers_of_aim(names: Sequence[str]) -> Recogniser:
    def encode(models: Models, crop: np.ndarray) -> np.ndarray:
        return models.encoder.layers(models.device.pictures(crop[None]), names)[0].cpu().numpy()

    def code(photo: Decoded, face: Face) -> np.ndarray:
        return with_models(encode, identity_crop(photo.pixels, face.mesh / photo.shrink))

    shape = with_models(encode, np.zeros((112, 112, 3), np.uint8)).shape
    return Recogniser(Coder("+".join((AIM, *names)), matching_key(), shape, code), None)
