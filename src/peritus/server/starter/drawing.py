"""Generated images whose truth is known: ridge patterns to compare, and dots to estimate."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

SIDE = 512
RIDGES = 27
"""From the middle of an image to its edge."""
MINUTIAE = 26
DOTS = 200


@dataclass(frozen=True)
class Pattern:
    """Ridges are the contours of a phase. Each spiral added to it makes one ridge end or fork."""

    bends: np.ndarray
    spirals: np.ndarray
    """Places, as complex numbers."""

    @classmethod
    def draw(cls, rng: Generator, like: "Pattern | None" = None) -> "Pattern":
        """A new pattern. One that is like another shares its overall flow, and none of its detail."""
        bends = rng.uniform(-1, 1, 4) if like is None else like.bends + rng.normal(0, 0.15, 4)
        places = np.sqrt(rng.uniform(0.01, 0.65, MINUTIAE)) * np.exp(2j * np.pi * rng.random(MINUTIAE))
        return cls(bends, places)

    def ridges(self, z: np.ndarray) -> np.ndarray:
        squash, lean, wave, tail = map(float, self.bends)
        x, y = z.real + 0.25 * lean * z.imag, z.imag + 0.08 * wave * np.sin(3 * z.real)
        y = np.where(y > 0, y / (1 + (1 + tail) * y), y)
        field = np.exp(1j * np.pi * RIDGES * np.hypot((1.25 + 0.2 * squash) * x, y))
        for index, place in enumerate(self.spirals.astype(np.complex64)):
            field *= z - place if index % 2 else np.conj(z - place)
        return np.cos(np.angle(field))


def _blotches(rng: Generator, cells: int) -> np.ndarray:
    coarse = Image.fromarray(rng.standard_normal((cells, cells), np.float32))
    return np.asarray(coarse.resize((SIDE, SIDE), Image.Resampling.BICUBIC))


def impression(pattern: Pattern, rng: Generator, *, wear: float) -> Image.Image:
    """One print of a pattern. With more wear, from 0 to 1, it is more turned, partial and smudged."""
    steps = np.linspace(-1, 1, SIDE, dtype=np.float32)
    z = steps + 1j * steps[:, None]
    z = z * complex(np.exp(0.5j * wear * rng.uniform(-1, 1))) + 0.008 * (
        _blotches(rng, 4) + 1j * _blotches(rng, 4)
    )
    edge = np.hypot(z.real / 0.78, z.imag / 0.94) + (0.02 + 0.12 * wear) * _blotches(rng, 6)
    contact = np.clip((1 - 0.2 * wear - edge) / (0.06 + 0.2 * wear), 0, 1)
    grain = (0.15 + 0.35 * wear) * _blotches(rng, 170) + (0.1 + 0.3 * wear) * _blotches(rng, 12)
    ink = contact * (0.5 + 0.5 * np.tanh(2.2 * (pattern.ridges(z) + grain)))
    paper = 244 - wear * (18 + 7 * _blotches(rng, 9))
    return Image.fromarray(np.clip(paper - (215 - 60 * wear) * ink, 0, 255).astype(np.uint8))


def dots(percent: int, rng: Generator) -> Image.Image:
    """Scattered dots, of which exactly this percentage is filled."""
    columns, rows, cell, radius = 22, 14, 96, 26
    image = Image.new("L", (columns * cell, rows * cell), 255)
    pen = ImageDraw.Draw(image)
    for index, place in enumerate(rng.permutation(columns * rows)[:DOTS]):
        y, x = (np.array(divmod(place, columns)) + rng.uniform(0.32, 0.68, 2)) * cell
        pen.circle((x, y), radius, fill=40 if index < percent * DOTS / 100 else 255, outline=40, width=5)
    return image.reduce(2)
