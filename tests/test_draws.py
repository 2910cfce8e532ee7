import sys

import numpy as np

from peritus.draws import Draws, Variable
from tests.refusals import refused

VALUES = np.arange(24, dtype=np.float32).reshape(4, 3, 2)
DRAWS = Draws(
    delta=Variable(VALUES, "examiner", ("007", "Zoë")), tau=Variable(-VALUES, "examiner", ("007", "Zoë"))
)


def test_saved_draws_are_a_posterior_group_as_arviz_reads_it(tmp_path):
    import xarray

    DRAWS.save(tmp_path / "draws.nc")
    with xarray.open_datatree(tmp_path / "draws.nc", engine="h5netcdf") as tree:
        assert tree["posterior"]["delta"].dims == ("chain", "draw", "examiner")
        assert (tree["posterior"]["tau"].sel(examiner="Zoë").values == -VALUES[:, :, 1]).all()


def test_draws_never_replace_a_spreadsheet(tmp_path):
    with refused(r"\.nc"):
        DRAWS.save(tmp_path / "trials.csv")
    assert not list(tmp_path.iterdir())


def test_a_missing_library_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with refused("pip install h5netcdf h5py"):
        DRAWS.save(tmp_path / "draws.nc")
    assert not list(tmp_path.iterdir())


def test_summaries_pool_the_chains():
    assert DRAWS["delta"].mean().tolist() == [11, 12]
    assert DRAWS["delta"].interval(0.5).tolist() == [[5.5, 6.5], [16.5, 17.5]]
