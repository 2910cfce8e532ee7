import hashlib
import json

import numpy as np
import polars as pl

import peritus
from tests.trials import comparison_trials


def test_undefined_values_become_null():
    result = peritus.Result(analysis="x", tables={"t": pl.DataFrame({"value": [1.0, np.nan, np.inf]})})
    assert (
        json.dumps(result.to_dict()["tables"]) == '{"t": [{"value": 1.0}, {"value": null}, {"value": null}]}'
    )


def test_settings_hold_a_hash_of_the_file_and_of_its_key(tmp_path):
    trials, key = tmp_path / "trials.csv", tmp_path / "key.csv"
    comparison_trials().drop("truth").write_csv(trials)
    comparison_trials().select("item", "truth").unique().write_csv(key)
    source = peritus.measures(peritus.load(trials, key=key, scale=(1, 12))).settings["input"]
    assert source["sha256"] == hashlib.sha256(trials.read_bytes()).hexdigest()
    assert source["key_sha256"] == hashlib.sha256(key.read_bytes()).hexdigest()
