"""Model-labelling a photo with the detection and mesh teachers."""

from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from elapse.engine.faces import crops
from elapse.engine.faces.warping import cut
from elapse.training.data.shards import FACES_KEPT
from elapse.training.preparation.sources import teacher_file

DETECTION_SIZE = 192
MESH_SIZE = 192


class Teachers:
    def __init__(self, data: Path) -> None:
        weights = teacher_file(data, "detection/face_detection_yunet_2023mar.onnx")
        self._detector = cv2.FaceDetectorYN.create(
            "onnx",
            np.frombuffer(weights, np.uint8),
            np.empty(0, np.uint8),
            (DETECTION_SIZE, DETECTION_SIZE),
            0.4,
        )
        self._mesher = Interpreter(
            model_content=teacher_file(data, "mesh/face_landmark.tflite"), num_threads=1
        )
        self._mesher.allocate_tensors()
        self._mesh_input = self._mesher.get_input_details()[0]["index"]
        self._mesh_outputs = [output["index"] for output in self._mesher.get_output_details()]

    def faces(self, pixels: np.ndarray) -> np.ndarray:
        """Rows of centre x and y, size, score and five points, main face first; zeros after."""
        height, width = pixels.shape[:2]
        middle = complex(width, height) / 2
        # The margin lets the teacher see faces that fill the frame.
        scale = 1.2 * max(height, width) / DETECTION_SIZE
        frame = crops.similarity(scale + 0j, DETECTION_SIZE / 2 * (1 + 1j), middle)
        seen = cv2.cvtColor(cut(pixels, frame, DETECTION_SIZE), cv2.COLOR_RGB2BGR)
        _, found = self._detector.detect(seen)
        faces = np.zeros((FACES_KEPT, 14), np.float32)
        if found is None:
            return faces
        centres = crops.mapped(frame, found[:, :2] + found[:, 2:4] / 2)
        sizes = found[:, 2:4].max(1) * scale
        points = crops.mapped(frame, found[:, 4:14].reshape(-1, 5, 2) + 0.5).reshape(-1, 10)
        prominence = sizes * found[:, 14] - np.abs(centres @ (1, 1j) - middle)
        rows = np.column_stack([centres, sizes, found[:, 14], points])
        faces[: len(rows)] = rows[np.argsort(-prominence)[:FACES_KEPT]]
        return faces

    def mesh(self, pixels: np.ndarray, face: np.ndarray) -> tuple[np.ndarray, float]:
        """The face's 468 points in photo pixels, and the teacher's face logit."""
        frame = crops.upright_frame(face[:2], face[2], face[4:].reshape(5, 2))
        frame = crops.composed(frame, np.eye(2, 3) * crops.SHAPE_SIZE / MESH_SIZE)
        crop = cut(pixels, frame, MESH_SIZE, extend=True)
        self._mesher.set_tensor(self._mesh_input, crop[None].astype(np.float32) / 255)
        self._mesher.invoke()
        points, logit = (self._mesher.get_tensor(index) for index in self._mesh_outputs)
        return crops.mapped(frame, points.reshape(468, 3)), float(logit.item())
