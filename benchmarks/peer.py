"""The peer for enrolment: YuNet in OpenCV, then the recognition teacher in ONNX Runtime.

python -m benchmarks.peer TEACHERS PHOTOS OUTPUT. It keeps no originals, thumbnails or log.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from elapse.engine.faces import crops
from elapse.engine.faces.warping import cut

teachers, photos, output = map(Path, sys.argv[1:])
cv2.setNumThreads(1)
settings = onnxruntime.SessionOptions()
settings.intra_op_num_threads = 1
recogniser = onnxruntime.InferenceSession(teachers / "recognition/mbf.onnx", settings)


def encode(files):
    detector = cv2.FaceDetectorYN.create(
        str(teachers / "detection/face_detection_yunet_2023mar.onnx"), "", (1, 1), 0.7
    )
    codes = []
    for file in files:
        large = file.stat().st_size > 500_000
        pixels = cv2.imread(str(file), cv2.IMREAD_REDUCED_COLOR_4 if large else cv2.IMREAD_COLOR)
        scale = (640 if large else 160) / max(pixels.shape)
        small = cv2.resize(pixels, None, fx=scale, fy=scale)
        detector.setInputSize(small.shape[1::-1])
        _, faces = detector.detect(small)
        for face in () if faces is None else faces:
            frame = crops.aligned_frame(crops.IDENTITY_POINTS, face[4:14].reshape(5, 2) / scale)
            crop = cv2.dnn.blobFromImage(
                cut(pixels, frame, 112), 1 / 127.5, mean=(127.5,) * 3, swapRB=True
            )
            codes.append(recogniser.run(None, {"image": crop})[0][0])
    return codes


files = sorted(photos.iterdir())
with ThreadPoolExecutor(2) as pool:
    np.save(output, [code for half in pool.map(encode, (files[::2], files[1::2])) for code in half])
