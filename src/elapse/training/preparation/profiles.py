"""Dense 3D labels for real turned faces, where the mesh teacher fails.

The face model is fitted to CFP's profile points, and to Pointing'04's angles.
"""

from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file

from elapse.engine.faces import crops
from elapse.engine.networks.shape import FORM_SIZE, rotation_from_axes
from elapse.rendering.pose import rotation
from elapse.training.data.photos import Photos
from elapse.training.data.shards import FACE_MODEL_FILE, write_shard

# The vertex under each of CFP's 30 points, for a face that looks toward the picture's right.
_JAW = [234, 93, 132, 58, 172, 136, 149, 176, 152]
_PROFILE_VERTICES = [
    *_JAW,
    *(70, 105, 107, 33, 160, 158, 133, 144, 153),
    *(168, 197, 5, 1, 2, 97, 129, 61, 0, 13, 17, 14),
]
_NOSE_TIP = 21
_TYPICAL_PROFILE_YAW = 88


def label_profiles(cache: Path) -> None:
    photos, model = Photos(cache / "photos"), load_file(cache / FACE_MODEL_FILE)
    shapes = np.concatenate([model["mean"][None], model["basis"]])

    pointed = np.flatnonzero(~np.isnan(photos["profile_points"][:, 0, 0]))
    if len(pointed):
        points = photos["profile_points"][pointed]
        rightward = points[:, _NOSE_TIP, 0] > points[:, 0, 0]
        vertices = np.where(
            rightward[:, None], _PROFILE_VERTICES, model["twins"][_PROFILE_VERTICES]
        )
        guesses = [rotation(_TYPICAL_PROFILE_YAW * (1 if right else -1)) for right in rightward]
        trust = np.where(np.arange(len(_PROFILE_VERTICES)) < len(_JAW), 0.06, 1)
        meshes = _fitted(shapes, shapes[:, vertices].swapaxes(0, 1), points, trust, guesses, 400)
        _write(cache, "profiles", photos, pointed, meshes, 1)

    angled = np.flatnonzero(~np.isnan(photos["pan_tilt"][:, 0]) & ~photos.has_mesh)
    if len(angled):
        guesses = [
            rotation(-pan) @ rotation(0, 0.7 * tilt) for pan, tilt in photos["pan_tilt"][angled]
        ]
        keys = np.broadcast_to(
            shapes[:, crops.KEY_VERTICES].mean(2), (len(angled), len(shapes), 5, 3)
        )
        meshes = _fitted(shapes, keys, photos.points[angled], np.full(5, 0.2), guesses, 2000)
        _write(cache, "angles", photos, angled, meshes, 0.15)


def _fitted(
    shapes: np.ndarray,
    anchors: np.ndarray,
    points: np.ndarray,
    trust: np.ndarray,
    guesses: list[np.ndarray],
    stiffness: float,
) -> np.ndarray:
    """Meshes whose anchors fall on the points, kept near the mean face and the guessed rotation.

    `shapes` is the mean and then the basis; `anchors` is the same for each photo's own vertices.
    """
    whole, anchored, seen, weight, guess = (
        torch.tensor(np.array(x), dtype=torch.float32)
        for x in (shapes, anchors, points, trust, guesses)
    )
    middle = seen.mean(1, keepdim=True)
    unit = seen[..., 1].std(1)[:, None, None] / anchored[:, 0, :, 1].std(1)[:, None, None]
    unknowns = torch.zeros(len(seen), 9 + FORM_SIZE, requires_grad=True)
    optimiser = torch.optim.Adam([unknowns], 0.03)
    for _ in range(200):
        axes, scale, shift, form = unknowns.split([6, 1, 2, FORM_SIZE], 1)
        change, amounts = rotation_from_axes(axes), torch.nn.functional.pad(form, (1, 0), value=1)
        placing = scale.exp()[..., None] * (change @ guess).mT
        fitted = (torch.einsum("nf,nfkd->nkd", amounts, anchored) @ placing)[..., :2] + shift[
            :, None
        ]
        misfit = ((fitted - (seen - middle) / unit).square().sum(2) * weight).sum() / 0.04**2
        # Only the viewing direction is held to the guess; roll is free.
        loss = misfit + form.square().sum() + stiffness * change[:, 2, :2].square().sum()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
    meshes = torch.einsum("nf,fkd->nkd", amounts, whole) @ placing * unit
    meshes[..., :2] += shift.detach()[:, None] * unit + middle
    return meshes.detach().numpy()


def _write(
    cache: Path, name: str, photos: Photos, indices: np.ndarray, meshes: np.ndarray, trust: float
) -> None:
    labels = [
        {
            "set": name,
            "split": photos["split"][index],
            "mesh": mesh.astype(np.float16),
            "trust": trust,
        }
        for index, mesh in zip(indices, meshes, strict=True)
    ]
    write_shard(cache / "turned" / f"{name}.safetensors", [*map(photos.file, indices)], labels)
