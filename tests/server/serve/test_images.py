import io
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, PngImagePlugin

from peritus import InputError
from peritus.server.serve import images
from peritus.server.serve.images import prepare_images
from tests.refusals import refused

RNG = np.random.default_rng(1)
GREY = RNG.integers(0, 256, (20, 30), np.uint8)
COLOUR = RNG.integers(0, 256, (20, 30, 3), np.uint8)
TWELVE_BITS = RNG.integers(100, 4096, (20, 30)).astype(np.uint16)


def shown(folder, image, name, **options):
    image.save(folder / name, **options)
    with Image.open(prepare_images({"hash": folder / name}, folder)["hash"].path) as prepared:
        return np.asarray(prepared)


def chunks(png):
    at, names = 8, set()
    while at < len(png):
        names.add(png[at + 4 : at + 8])
        at += 12 + int.from_bytes(png[at : at + 4])
    return names


@pytest.mark.parametrize("pixels", [GREY, COLOUR], ids=["grey", "colour"])
@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.bmp", "a.jpg"])
def test_every_pixel_is_kept(tmp_path, pixels, name):
    result = shown(tmp_path, Image.fromarray(pixels), name, dpi=(1000, 1000))
    with Image.open(tmp_path / name) as original:
        assert np.array_equal(result, original if name.endswith("jpg") else pixels)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P", "CMYK"])
def test_grey_comes_out_the_same_however_it_was_stored(tmp_path, mode):
    assert np.array_equal(
        shown(tmp_path, Image.fromarray(GREY).convert(mode), "a.tif", compression="tiff_lzw"), GREY
    )


def test_cmyk_and_transparency(tmp_path):
    assert np.array_equal(shown(tmp_path, Image.fromarray(COLOUR).convert("CMYK"), "a.tif"), COLOUR)
    (folder := tmp_path / "ink").mkdir()
    ink = np.dstack([np.zeros_like(GREY), GREY])
    assert np.array_equal(shown(folder, Image.fromarray(ink), "a.png"), 255 - GREY)


@pytest.mark.parametrize(
    ("name", "kind"), [("a.png", "<u2"), ("a.tif", "<u2"), ("a.tif", ">u2"), ("a.tif", "f4")]
)
def test_deep_grey_keeps_every_level_and_is_not_dark(tmp_path, name, kind):
    result = shown(tmp_path, Image.fromarray(TWELVE_BITS.astype(kind)), name)
    assert (result.min(), result.max()) == (0, 65535)
    assert np.array_equal(*(np.unique(each, return_inverse=True)[1] for each in (result, TWELVE_BITS)))


def from_tiff(folder, levels, compressed=False, white_is_zero=False):
    """What is shown of a TIFF with the array's own type and byte order, most of which Pillow cannot write."""
    order = ">" if levels.dtype.byteorder == ">" else "<"
    strip = zlib.compress(levels.tobytes()) if compressed else levels.tobytes()
    strip += bytes(len(strip) % 2)
    height, width = levels.shape
    tags = {
        256: width, 257: height, 258: 8 * levels.itemsize, 259: 8 if compressed else 1,
        262: not white_is_zero, 273: 8, 277: 1, 278: height, 279: len(strip),
        339: " uif".index(levels.dtype.kind),
    }  # fmt: skip
    parts = [b"MM" if order == ">" else b"II", struct.pack(f"{order}HI", 42, 8 + len(strip)), strip]
    parts += [struct.pack(f"{order}H", len(tags))]
    parts += [struct.pack(f"{order}HHIHH", tag, 3, 1, value, 0) for tag, value in tags.items()]
    (path := folder / "a.tif").write_bytes(b"".join(parts) + bytes(4))
    with Image.open(prepare_images({"hash": path}, folder)["hash"].path) as result:
        return np.asarray(result)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("kind", ["u1", "i1", "<u2", ">u2", "<i2", ">i2", "<u4", "<i4", ">i4", "<f4", ">f4"])
def test_a_ramp_over_the_whole_range_of_any_type_stays_a_ramp(tmp_path, kind, compressed):
    limits = np.finfo(kind) if "f" in kind else np.iinfo(kind)
    ramp = np.linspace(0, 1, 600).reshape(300, 2)
    levels = (float(limits.min) + ramp * (float(limits.max) - float(limits.min))).astype(kind)
    white = 255 if levels.itemsize == 1 else 65535
    # Each level was rounded once to be stored, and once to be shown.
    assert from_tiff(tmp_path, levels, compressed) == pytest.approx(ramp * white, abs=1.5)


@pytest.mark.parametrize(("kind", "lowest"), [("<u4", 2**31 - 2), ("<u4", 2**32 - 4), ("<i4", -(2**31))])
def test_neighbouring_32_bit_levels_stay_apart(tmp_path, kind, lowest):
    levels = (lowest + np.arange(4)).astype(kind).reshape(1, 4)
    assert from_tiff(tmp_path, levels).tolist() == [[0, 21845, 43690, 65535]]


@pytest.mark.parametrize("kind", ["<u2", "<f4"])
def test_a_deep_tiff_in_which_zero_is_white(tmp_path, kind):
    assert from_tiff(tmp_path, np.array([[0, 9]], kind), white_is_zero=True).tolist() == [[65535, 0]]


@pytest.mark.parametrize("compressed", [False, True])
def test_big_endian_unsigned_32_bits_are_right_or_refused(tmp_path, compressed):
    """Which it is depends on the version of Pillow."""
    levels = (2**31 - 2 + np.arange(4)).astype(">u4").reshape(1, 4)
    try:
        assert from_tiff(tmp_path, levels, compressed).tolist() == [[0, 21845, 43690, 65535]]
    except InputError as error:
        assert "of 8 or 16 bits" in str(error)


@pytest.mark.parametrize("kind", ["<f2", "<f8", "<i8"])
def test_a_type_that_cannot_be_read_is_refused(tmp_path, kind):
    with refused("of 8 or 16 bits"):
        from_tiff(tmp_path, TWELVE_BITS.astype(kind))


@pytest.mark.parametrize("level", [np.nan, np.inf])
def test_a_pixel_that_is_no_number_is_refused(tmp_path, level):
    with refused("not numbers"):
        from_tiff(tmp_path, np.array([[0, level]], "<f4"))


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.jpg", "deep.tif"])
def test_an_image_is_turned_upright_once(tmp_path, name):
    pixels = np.zeros((32, 48), np.uint16 if name == "deep.tif" else np.uint8)
    pixels[:16, :16] = 255
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # To be turned a quarter clockwise.
    assert np.array_equal(
        shown(tmp_path, Image.fromarray(pixels), name, exif=exif) > 128, np.rot90(pixels, -1) > 0
    )


def test_a_casework_image_arrives_whole_and_bare(lab):
    """One and a half inches square at 1000 ppi, which is too large to be kept in memory."""
    pixels, text, exif = RNG.integers(0, 256, (1500, 1500), np.uint8), PngImagePlugin.PngInfo(), Image.Exif()
    text.add_text("Comment", "secret")
    exif[ExifTags.Base.ImageDescription] = "secret"
    Image.fromarray(pixels).save(
        lab.folder / "big.png",
        pnginfo=text,
        exif=exif,
        dpi=(1000, 1000),
        icc_profile=b"secret",
        compress_level=0,
    )
    lab.write(kind="estimation", items=lab.table("items.csv", "image,truth", "big.png,30"))
    png = lab.start().invite().start().get("/image/0/0").content
    assert chunks(png) == {b"IHDR", b"IDAT", b"paDd", b"IEND"}
    Image.open(io.BytesIO(png)).verify()
    assert np.array_equal(Image.open(io.BytesIO(png)), pixels)


def test_one_depth_for_a_study_and_one_conversion_for_a_file(tmp_path):
    files = {"deep": tmp_path / "a.tif", "plain": tmp_path / "b.tif"}
    Image.fromarray(TWELVE_BITS).save(files["deep"])
    Image.fromarray(GREY).save(files["plain"])
    deep, plain = prepare_images(files, tmp_path).values()
    assert deep.mode == plain.mode
    made, whole = deep.path.stat().st_mtime_ns, plain.path.read_bytes()
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(whole))) >> 8, GREY)
    plain.path.write_bytes(whole[:100])
    prepare_images(files, tmp_path)
    assert (deep.path.stat().st_mtime_ns, plain.path.read_bytes()) == (made, whole)


def test_an_image_that_cannot_be_shown_is_named(tmp_path, monkeypatch):
    def chunk(name, data):
        return len(data).to_bytes(4) + name + data + zlib.crc32(name + data).to_bytes(4)

    Image.fromarray(COLOUR).save(path := tmp_path / "a.png")
    whole = path.read_bytes()
    header, row = struct.pack(">IIBBBBB", 1, 1, 16, 2, 0, 0, 0), struct.pack(">BHHH", 0, 4000, 300, 20)
    dark = whole[:8] + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(row)) + images.PNG_END
    for content, reason in [
        (b"%PDF", "is not an image"),
        (whole[:500], "is damaged"),
        (dark, "is in 16-bit colour"),
    ]:
        path.write_bytes(content)
        with refused(f"a.png {reason}"):
            prepare_images({"hash": path}, tmp_path)
    path.write_bytes(whole)
    monkeypatch.setattr(images, "MAX_PIXELS", 599)
    with refused("more than 599 pixels"):
        prepare_images({"hash": path}, tmp_path)


def test_the_organiser_is_told_when_the_pictures_give_the_truth_away(lab):
    assert lab.write(items=lab.pairs(size=6)).start().roster.notes == []
    for path in lab.folder.glob("nonmated*b.png"):
        Image.fromarray(GREY).save(path)
    assert "size in pixels tells same-source" in lab.start().client.get(lab.organiser).text
