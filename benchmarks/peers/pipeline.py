"""YuNet, then SFace in OpenCV or the recognition teacher in ONNX Runtime.

`python -m benchmarks.peers.pipeline YUNET RECOGNISER PHOTOS OUTPUT` is the peer of `elapse add`. It
keeps no originals, thumbnails or log.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from elapse.engine.faces import crops
from elapse.engine.faces.warping import cut


class Pipeline:
    def __init__(self, detector, recogniser):
        self._detector = cv2.FaceDetectorYN.create(str(detector), "", (1, 1), 0.6)
        self._sface = self._teacher = None
        if "sface" in recogniser.name:
            self._sface = cv2.FaceRecognizerSF.create(str(recogniser), "")
        else:
            import onnxruntime

            settings = onnxruntime.SessionOptions()
            settings.intra_op_num_threads = 1
            self._teacher = onnxruntime.InferenceSession(recogniser, settings)

    def crops(self, pixels, side=128):
        """Of a BGR picture, the largest face first. YuNet needs room around a tight crop."""
        scale, margin = side / max(pixels.shape), 16
        small = cv2.resize(pixels, None, fx=scale, fy=scale)
        small = cv2.copyMakeBorder(small, *[margin] * 4, cv2.BORDER_CONSTANT)
        self._detector.setInputSize(small.shape[1::-1])
        _, faces = self._detector.detect(small)
        faces = sorted(() if faces is None else faces, key=lambda face: -face[2] * face[3])
        points = ((face[4:14].reshape(5, 2) - margin + 0.5) / scale for face in faces)
        return [cut(pixels, crops.aligned_frame(crops.IDENTITY_POINTS, p), 112) for p in points]

    def code(self, crop):
        if self._sface:
            code = self._sface.feature(crop)[0]
        else:
            blob = cv2.dnn.blobFromImage(crop, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
            code = self._teacher.run(None, {"image": blob})[0][0]
        return code / np.linalg.norm(code)

    def main_code(self, pixels):
        """Of an RGB picture; zeros if it shows no face."""
        found = self.crops(np.ascontiguousarray(pixels[..., ::-1]), 192)
        return self.code(found[0]) if found else np.zeros(128 if self._sface else 512)


def enrol(detector, recogniser, photos, output):
    def encode(files):
        pipeline, codes = Pipeline(detector, recogniser), []
        for file in files:
            large = file.stat().st_size > 500_000
            pixels = cv2.imread(file, cv2.IMREAD_REDUCED_COLOR_4 if large else cv2.IMREAD_COLOR)
            codes += map(pipeline.code, pipeline.crops(pixels, 608 if large else 128))
        return codes

    cv2.setNumThreads(1)
    files, cores = sorted(photos.iterdir()), len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(cores) as pool:
        shares = pool.map(encode, (files[core::cores] for core in range(cores)))
        np.save(output, [code for share in shares for code in share])


if __name__ == "__main__":
    enrol(*map(Path, sys.argv[1:]))
