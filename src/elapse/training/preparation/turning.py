"""Near-frontal photos turned by the renderer, whose 3D labels are exact at any yaw."""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

from elapse.engine.synthesis.portrait import Portrait
from elapse.rendering.atlas import Atlas
from elapse.rendering.head import Head
from elapse.training.data.photos import Photos
from elapse.training.data.shards import FACE_MODEL_FILE, write_shard

PEOPLE = 3000
VIEWS_EACH = 3
VIEW_SIZE = 160


def render_turned_faces(cache: Path) -> None:
    photos, model = Photos(cache / "photos"), load_file(cache / FACE_MODEL_FILE)
    atlas, rng = Atlas(model["mean"], model["triangles"], 256), np.random.default_rng(0)
    frontal = photos.indices("train", photos.has_mesh & (photos.turn < 0.12))
    # Favour photos that show the hair and neck.
    room = photos.room[frontal].clip(1, 2) ** 2
    files, labels = [], []
    for index in rng.choice(frontal, min(PEOPLE, len(frontal)), replace=False, p=room / room.sum()):
        pixels, mesh = np.asarray(photos.image(index)), photos.mesh(index)
        portrait = Portrait.of(pixels, mesh, atlas.mean_face, 192)
        head = Head(atlas, [portrait])
        for _ in range(VIEWS_EACH):
            yaw, pitch = rng.choice([-1, 1]) * rng.uniform(25, 90), rng.normal(0, 12)
            file = io.BytesIO()
            Image.fromarray(head.view(yaw, pitch, VIEW_SIZE)).save(file, "JPEG", quality=85)
            files.append(file.getvalue())
            points = head.view_points(yaw, pitch, VIEW_SIZE).astype(np.float16)
            labels.append({"set": "rendered", "split": "train", "mesh": points, "trust": 1.0})
    write_shard(cache / "turned" / "rendered.safetensors", files, labels)
