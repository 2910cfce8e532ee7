"""A small study to try, and to edit into one's own."""

import csv
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.random import Generator

from peritus.problems import InputError, check_choice
from peritus.server.starter.drawing import Pattern, dots, impression

KINDS = ("comparison", "estimation")
SIZES = {"practice": 2, "items": 12}


def starter(folder: str | PathLike[str] = "peritus-test", *, kind: str = "comparison") -> Path:
    """Write a study with generated images into a new or empty folder, and give its study file for `serve`.

    `kind` is "comparison" (pairs of ridge patterns) or "estimation" (shares of dots).
    """
    check_choice(kind, KINDS, "kind")
    folder = Path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} already exists and is not an empty folder. Name a new one.", option="folder"
        )
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder) as draft:
        _write(Path(draft), kind)
        for path in sorted(Path(draft).iterdir()):
            path.rename(folder / path.name)
    return folder / "study.toml"


def _write(folder: Path, kind: str) -> None:
    rng = np.random.default_rng(0)
    (folder / "images").mkdir()
    (folder / "study.toml").write_bytes(Path(__file__).with_name(f"{kind}.toml").read_bytes())
    for table, size in SIZES.items():
        names = [f"{'practice' if table == 'practice' else 'item'}-{n + 1:02}" for n in range(size)]
        rows = list((_pairs if kind == "comparison" else _shares)(names, folder, rng))
        with (folder / f"{table}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


def _pairs(names: list[str], folder: Path, rng: Generator) -> Iterator[dict[str, str]]:
    for name, same in zip(names, rng.permutation(len(names)) % 2, strict=True):
        left, right, pattern = f"images/{name}-a.png", f"images/{name}-b.png", Pattern.draw(rng)
        impression(pattern, rng, wear=rng.uniform(0.4, 1)).save(folder / left, compress_level=1)
        known = pattern if same else Pattern.draw(rng, like=pattern)
        impression(known, rng, wear=0.05).save(folder / right, compress_level=1)
        yield {"item": name, "left": left, "right": right, "truth": "same" if same else "different"}


def _shares(names: list[str], folder: Path, rng: Generator) -> Iterator[dict[str, str]]:
    for index, (name, truth) in enumerate(
        zip(names, rng.choice(range(3, 98), len(names), False), strict=True)
    ):
        image, hollow = f"images/{name}.png", index % 2
        dots(100 - truth if hollow else truth, rng).save(folder / image)
        description = f"Dots that are {'hollow' if hollow else 'filled'}"
        yield {"item": name, "image": image, "description": description, "truth": str(truth)}
