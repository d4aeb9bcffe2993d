"""Test photos, made from the public-domain portraits that scikit-image and Matplotlib ship."""

import io
from functools import cache
from types import SimpleNamespace

from matplotlib import cbook
from PIL import Image, ImageEnhance, ImageOps
from skimage import data


@cache
def collins():
    return Image.fromarray(data.astronaut()).crop((80, 0, 380, 300))


@cache
def hopper():
    return Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)).convert("RGB")


def retaken(image):
    return ImageEnhance.Contrast(ImageOps.mirror(image)).enhance(0.8).rotate(8)


def together():
    """Hopper, large and central, with Collins beside her."""
    both = Image.new("RGB", (900, 600), "grey")
    both.paste(hopper(), (300, 0))
    both.paste(collins(), (0, 150))
    return both


def encode(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **{"quality": 95, **options})
    return file.getvalue()


def write_all(folder):
    contents = {
        "people/Collins/1.jpg": encode(collins()),
        "people/Collins/2.jpg": encode(retaken(collins())),
        "people/Hopper/1.jpg": encode(hopper()),
        "people/Hopper/2.jpg": encode(retaken(hopper())),
        "probe.jpg": encode(collins().convert("L").rotate(-10).resize((240, 240))),
        "group.jpg": encode(together()),
        "coffee.jpg": encode(Image.fromarray(data.coffee())),
        "broken.jpg": encode(collins())[:3000],
    }
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return SimpleNamespace(
        people=folder / "people",
        collins=folder / "people/Collins/1.jpg",
        hopper=folder / "people/Hopper/1.jpg",
        **{name: folder / f"{name}.jpg" for name in ("probe", "group", "coffee", "broken")},
    )


def write_recogniser(path):
    """An ONNX network whose code is the crop's colours in an 8 by 8 grid."""
    from onnx import TensorProto, helper, save

    nodes = [
        helper.make_node(
            "AveragePool", ["image"], ["grid"], kernel_shape=[14, 14], strides=[14, 14]
        ),
        helper.make_node("Flatten", ["grid"], ["code"]),
    ]
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in (("image", [1, 3, 112, 112]), ("code", [1, 192]))
    ]
    opset = helper.make_opsetid("", 13)
    save(helper.make_model(helper.make_graph(nodes, "tiny", *ends), opset_imports=[opset]), path)
    return path
