import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from elapse.engine.errors import ElapseError
from elapse.engine.photos import synthetic
from elapse.engine.photos.decoding import decode, read_photo
from elapse.engine.photos.files import PhotoFile, photo_files
from tests.samples import collins, encode, hopper

STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def difference(content, image):
    return np.abs(decode(content).pixels - np.asarray(image.convert("RGB"), float)).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_a_photo_is_turned_upright_exactly_once(kind, orientation):
    upright = hopper().resize((128, 160))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    options = {"compression": "jpeg"} if kind == "TIFF" else {}
    content = encode(
        upright.transpose(STORED_AS[orientation]), kind, exif=exif.tobytes(), **options
    )
    assert difference(content, upright) < 5
    assert decode(content).size == decode(content, 40).size == (128, 160)
    assert decode(content, 40).pixels.shape == (40, 32, 3)


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("CMYK", "JPEG"), ("P", "PNG"), ("RGBA", "PNG"), ("P", "GIF"), ("RGB", "BMP")],
)
def test_colour_modes_match_a_clean_photo(mode, kind):
    image = collins().quantize() if mode == "P" else collins().convert(mode)
    assert difference(encode(image, kind), collins()) < 5


@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_grey_is_scaled_not_clipped(white):
    grey = collins().convert("L")
    deep = Image.fromarray((np.asarray(grey) * (white / 255)).astype(np.uint16))
    assert difference(encode(deep, "PNG"), grey) < 1


def test_transparency_becomes_white():
    assert decode(encode(Image.new("RGBA", (8, 8)), "PNG")).pixels.min() == 255


def test_a_colour_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    stored = Image.merge("RGB", collins().split()[::-1])
    assert difference(encode(stored, "PNG", icc_profile=swapped), collins()) < 1
    assert difference(encode(collins(), "PNG", icc_profile=b"broken"), collins()) == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"%PDF-1.4", "not a photo"), (encode(collins())[:4000], "incomplete")],
    ids=["empty", "other", "truncated"],
)
def test_bad_files_name_the_cause(content, cause):
    with pytest.raises(ElapseError, match=cause):
        decode(content)


def test_a_gigapixel_is_refused_from_its_header():
    png = bytearray(encode(collins(), "PNG"))
    png[16:24] = struct.pack(">II", 40_000, 25_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with pytest.raises(ElapseError, match="limit of 300 megapixels"):
        decode(bytes(png))


def test_a_heavy_gigapixel_tiff_is_refused_without_being_read(tmp_path, monkeypatch):
    tiff = encode(Image.new("L", (777, 777)), "TIFF", compression="jpeg")
    with (tmp_path / "scan.tif").open("wb") as file:
        file.write(tiff.replace(struct.pack("<HIH", 3, 1, 777), struct.pack("<HIH", 3, 1, 40_000)))
        file.truncate(1_600_000_000)
    monkeypatch.delattr(PhotoFile, "read")
    with pytest.raises(ElapseError, match="limit of 300 megapixels"):
        read_photo(PhotoFile(tmp_path / "scan.tif"))


def test_a_200_megapixel_scan_opens():
    photo = decode(encode(Image.new("L", (16_000, 12_500), 90)), 1600)
    assert (photo.size, photo.pixels.shape) == ((16_000, 12_500), (1563, 2000, 3))


def test_every_format_sample_decodes(unpacked):
    refused = []
    for file in photo_files([unpacked("formats")]):
        try:
            assert decode(file.read()).pixels.shape[2] == 3
        except ElapseError:
            refused.append(file.path.name)
    assert set(refused) == {"LICENSE"}


def test_the_orientation_samples_all_show_the_same_picture(unpacked):
    files = sorted((unpacked("formats") / "exif-orientation").glob("*.jpg"))
    upright = Image.open(files[0])
    assert [difference(file.read_bytes(), upright) < 8 for file in files] == [True] * 4


def test_a_synthetic_picture_is_known_even_after_resaving(tmp_path):
    path, pixels = tmp_path / "aged.png", np.asarray(collins())
    synthetic.save_marked(pixels, "Aged", "0" * 64, path)
    saved = Image.open(path)
    assert np.array_equal(np.asarray(saved)[:300], pixels)
    assert decode(path.read_bytes()).synthetic
    assert decode(encode(saved.resize((200, 235)), quality=70)).synthetic
    assert not decode(encode(collins())).synthetic


def test_folders_give_photos_in_natural_order_without_companions(tmp_path):
    for name in (
        "10.jpg",
        "2.jpg",
        "notes.txt",
        ".hidden.jpg",
        "照片/é.JPG",
        "case/case.db",
        "case/x.jpg",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [file.path.name for file in photo_files([tmp_path])] == ["2.jpg", "10.jpg", "é.JPG"]


def test_an_empty_folder_is_reported(tmp_path):
    assert photo_files([tmp_path]) == [PhotoFile(tmp_path)]
    with pytest.raises(ElapseError, match="no photos"):
        PhotoFile(tmp_path).read()
