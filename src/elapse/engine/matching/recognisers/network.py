"""Running an add-on recogniser's ONNX file."""

import threading

import cv2
import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.faces.crops import IDENTITY_SIZE
from elapse.engine.matching.scoring import unit


class OnnxNetwork:
    def __init__(self, content: bytes, pixels: str) -> None:
        self._content, self._signed = np.frombuffer(content, np.uint8), pixels == "signed"
        # An OpenCV network keeps its results inside itself, so each thread has its own.
        self._own = threading.local()

    def code(self, crop: np.ndarray) -> np.ndarray:
        blob = crop.transpose(2, 0, 1)[None].astype(np.float32, order="C")
        try:
            if not hasattr(self._own, "network"):
                self._own.network = cv2.dnn.readNetFromONNX(self._content)
            self._own.network.setInput(blob / 127.5 - 1 if self._signed else blob)
            output = self._own.network.forward()
        except cv2.error as error:
            raise ElapseError(
                f"The file is not an ONNX recogniser of {IDENTITY_SIZE} px faces that OpenCV can run."
            ) from error
        return unit(output.ravel().astype(np.float32))
