"""Posterior draws, and the file that ArviZ reads them from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from peritus.arrays import Floats
from peritus.mentions import option
from peritus.output import check_destination, writing
from peritus.problems import InputError
from peritus.version import __version__


def equal_tailed(draws: NDArray[np.floating], level: float) -> Floats:
    """The lower and upper limits over the first axis. Sorting first halves NumPy's time for quantiles."""
    ordered = np.sort(np.moveaxis(draws, 0, -1))
    return np.quantile(ordered, [(1 - level) / 2, (1 + level) / 2], axis=-1).astype(np.float64)


@dataclass(frozen=True, eq=False, repr=False)
class Variable:
    """The draws of one quantity for each examiner, item, group or pair of groups."""

    values: NDArray[np.floating]
    """Shaped (chain, draw, label)."""
    dimension: str
    labels: tuple[str, ...]

    @property
    def pooled(self) -> NDArray[np.floating]:
        """All chains together, shaped (draw, label)."""
        chains, draws, size = self.values.shape
        return self.values.reshape(chains * draws, size)

    def mean(self) -> Floats:
        return self.values.mean(axis=(0, 1), dtype=np.float64)

    def interval(self, level: float) -> Floats:
        """The lower and upper limits of the equal-tailed credible interval, shaped (2, label)."""
        return equal_tailed(self.pooled, level)


class Draws(dict[str, Variable]):
    """Each sampled quantity by name."""

    def save(self, path: str | PathLike[str], inputs: Iterable[Path] = ()) -> None:
        """Write a netCDF file for `arviz.from_netcdf`, never over one of `inputs`."""
        check_draws_file(Path(path), inputs)
        with writing(Path(path)) as draft:
            _write(self, draft)


def check_draws_file(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a name that draws cannot be saved under. Cheap enough to ask before sampling."""
    if path.suffix.lower() != ".nc":
        message = (
            f"Draws are saved as netCDF, so give {option('save_draws')} a name that ends in .nc, not "
            f"{path.name}."
        )
        raise InputError(message, option="save_draws")
    if not (find_spec("h5netcdf") and find_spec("h5py")):
        message = (
            f"{option('save_draws')} needs two libraries that are not installed with Peritus on this version "
            "of Python. Add them with: pip install h5netcdf h5py"
        )
        raise InputError(message, option="save_draws")
    check_destination(path, inputs)


def _write(variables: Mapping[str, Variable], path: Path) -> None:
    import h5netcdf
    import h5py

    with h5netcdf.File(path, "w") as file:
        posterior = file.create_group("posterior")
        posterior.attrs.update(inference_library="peritus", inference_library_version=__version__)
        for name, variable in variables.items():
            chains, draws, _ = variable.values.shape
            labels = np.array(variable.labels, dtype=h5py.string_dtype())
            axes = {"chain": np.arange(chains), "draw": np.arange(draws), variable.dimension: labels}
            for axis, ticks in axes.items():
                if axis not in posterior.dimensions:
                    posterior.dimensions[axis] = len(ticks)
                    posterior.create_variable(axis, (axis,), dtype=ticks.dtype, data=ticks)
            posterior.create_variable(name, tuple(axes), data=variable.values)
