"""Image files as the browser gets them: PNGs that hold every pixel and nothing else."""

import io
import os
import re
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from peritus.output import writing
from peritus.problems import InputError
from peritus.progress import report_progress

FORMATS = ("TIFF", "PNG", "JPEG", "JPEG2000", "BMP", "WEBP", "GIF")
MAX_PIXELS = 150_000_000
"""A whole A4 or letter page at 1000 ppi has under 100 million."""
MOST_THREADS = 4
PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
CONVERSION = 2
"""In the name of each copy. Raise it when a file would come out differently, so old copies go unused."""
WHITE_IS_ZERO, UNSIGNED, SIGNED = 0, 1, 2
NATIVE_ORDER = {"I;16BS": "I;16NS", "I;32BS": "I;32NS", "F;32BF": "F;32NF"}
ROWS_AT_ONCE = 256
THUMBNAIL = (240, 240)


@dataclass(frozen=True)
class Source:
    """What an image file's header says."""

    path: Path
    format: str
    deep_grey: bool
    """Of more than 8 bits."""
    deep_colour: bool
    paged: bool


@dataclass(frozen=True)
class Prepared:
    source: Source
    path: Path
    size: tuple[int, int]
    mode: str


def prepare_images(files: Mapping[str, Path], folder: Path) -> dict[str, Prepared]:
    """Convert each file, keyed by its hash, unless the folder has it from an earlier run."""
    with _quietly():
        sources = {digest: _source(path) for digest, path in files.items()}
        # One depth for all, so that the depth does not tell one batch of images from another.
        bits = 16 if any(source.deep_grey for source in sources.values()) else 8
        prepared = {}
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
            targets = [_copy_of(digest, bits, folder) for digest in sources]
            done = pool.map(_prepared, sources.values(), targets, [bits] * len(targets))
            try:
                for digest, image in zip(sources, done, strict=True):
                    prepared[digest] = image
                    report_progress("Preparing images", len(prepared), len(sources))
            finally:
                pool.shutdown(cancel_futures=True)
    return prepared


def prepare_ahead(path: Path, digest: str, folder: Path, *, among_deep: bool) -> Prepared:
    """Make one file's thumbnail, and the copy that `prepare_images` will look for.

    `among_deep` is whether any other image of the test is grey of more than 8 bits.
    """
    with _quietly():
        source = _source(path)
        bits = 16 if among_deep or source.deep_grey else 8
        target, small = _copy_of(digest, bits, folder), thumbnail_of(digest, folder)
        if not (_is_whole(target) and _is_whole(small)):
            pixels = _shown_pixels(source, bits)
            if not _is_whole(target):
                _write(Image.fromarray(pixels), target)
            image = Image.fromarray((pixels >> 8).astype(np.uint8) if pixels.itemsize == 2 else pixels)
            image.thumbnail(THUMBNAIL)
            _write(image, small)
        return _prepared(source, target, bits)


def thumbnail_of(digest: str, folder: Path) -> Path:
    return folder / f"{digest}-small-{CONVERSION}.png"


def is_deep(path: Path) -> bool:
    """Whether a file is an image in grey of more than 8 bits."""
    with _quietly(), suppress(InputError, OSError):
        return _source(path).deep_grey
    return False


def _copy_of(digest: str, bits: int, folder: Path) -> Path:
    return folder / f"{digest}-{bits}-{CONVERSION}.png"


@contextmanager
def _quietly() -> Iterator[None]:
    """Pillow warns of odd tags, which are dropped, and of sizes within our own limit."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")
        yield


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    too_large = f"{path} has more than {MAX_PIXELS:,} pixels, which is the limit. Crop it."
    with path.open("rb") as file:
        try:
            with Image.open(file, formats=FORMATS) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise InputError(too_large)
                yield image
        except InputError:
            raise
        except Image.DecompressionBombError:
            raise InputError(too_large) from None
        except UnidentifiedImageError:
            raise InputError(
                f"{path} is not an image that can be read. Save it as TIFF or PNG, of 8 or 16 bits."
            ) from None
        except (OSError, ValueError, SyntaxError, EOFError, ImageCms.PyCMSError) as error:
            raise InputError(f"{path} is damaged ({error}). Save it again as TIFF or PNG.") from None


def _source(path: Path) -> Source:
    with _opened(path) as image:
        deep_grey = image.mode.startswith(("I", "F"))
        deep_colour = not deep_grey and bool(re.search(";16[BLN]", str(getattr(image, "tile", ""))))
        # A camera's JPEG with a preview is an MPO.
        kind = "JPEG" if image.format == "MPO" else str(image.format)
        return Source(
            path, kind, deep_grey, deep_colour, kind != "JPEG" and getattr(image, "is_animated", False)
        )


def _prepared(source: Source, target: Path, bits: int) -> Prepared:
    if not _is_whole(target):
        # Made from an array, the new image has none of the old one's metadata.
        _write(Image.fromarray(_shown_pixels(source, bits)), target)
    with Image.open(target) as image:
        return Prepared(source, target, image.size, image.mode)


def _shown_pixels(source: Source, bits: int) -> np.ndarray:
    with _opened(source.path) as image:
        pixels = _deep_pixels(image) if source.deep_grey else _pixels(image)
    if source.deep_colour and 0 < pixels.max() < 16:
        raise InputError(
            f"{source.path} is in 16-bit colour but uses 12 bits at most, so it would show as black. "
            "Save it as 16-bit grey, or with its levels stretched."
        )
    if bits == 16 and pixels.ndim == 2 and not source.deep_grey:
        return pixels.astype(np.uint16) * 257
    return pixels


def _write(image: Image.Image, target: Path) -> None:
    with writing(target) as draft:
        image.save(draft, "PNG", compress_level=3)


def _is_whole(path: Path) -> bool:
    """A power cut can leave a file short."""
    if not path.exists():
        return False
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(PNG_END), 0))
        return file.read() == PNG_END


def _pixels(image: Image.Image) -> np.ndarray:
    """Upright and on white; as grey if it has no colour, however the file stored it."""
    signed = _sample_format(image) == SIGNED
    ImageOps.exif_transpose(image, in_place=True)
    if signed:  # Pillow reads -128 to 127 as if it had no sign.
        return np.asarray(image) ^ np.uint8(128)
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        srgb = ImageCms.createProfile("sRGB")
        image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    pixels = np.asarray(image.convert("L" if image.mode in ("1", "L") else "RGB"))
    if pixels.ndim == 3 and all(np.array_equal(pixels[..., 0], pixels[..., band]) for band in (1, 2)):
        return pixels[..., 0]
    return pixels


def _deep_pixels(image: Image.Image) -> np.ndarray:
    """Stretched from darkest to lightest, since a 12-bit scan in a 16-bit file would show as black."""
    # Pillow turns such a TIFF the right way round at 8 bits, but not at 16.
    negative = getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == WHITE_IS_ZERO
    levels = _levels(image)
    low, high = float(levels.min()), float(levels.max())
    if not np.isfinite([low, high]).all():
        raise ValueError("some pixels are not numbers")
    # Doubles hold every 32-bit level, and a few rows at a time they take little memory.
    offset, gain = (low, 65535 / (high - low)) if low < high else (0, 1)
    pixels = np.empty(levels.shape, np.uint16)
    for top in range(0, len(levels), ROWS_AT_ONCE):
        rows = slice(top, top + ROWS_AT_ONCE)
        pixels[rows] = ((levels[rows].astype(float) - offset) * gain).round().clip(0, 65535)
    return ~pixels if negative else pixels


def _levels(image: Image.Image) -> np.ndarray:
    """The numbers that a file of deep grey holds, upright."""
    if isinstance(image, TiffImageFile):
        # libtiff unpacks to this machine's byte order, which Pillow would swap once more.
        for at, tile in enumerate(image.tile):
            if tile.codec_name == "libtiff" and isinstance(args := tile.args, tuple):
                image.tile[at] = tile._replace(args=(NATIVE_ORDER.get(args[0], args[0]), *args[1:]))
    # Pillow's only 32-bit integer is signed.
    unsigned = image.mode == "I" and _sample_format(image) == UNSIGNED
    ImageOps.exif_transpose(image, in_place=True)
    return np.asarray(image).view(np.uint32) if unsigned else np.asarray(image)


def _sample_format(image: Image.Image) -> int:
    return int(getattr(image, "tag_v2", {}).get(ExifTags.Base.SampleFormat, (UNSIGNED,))[0])
