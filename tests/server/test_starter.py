import re

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import peritus
from peritus.cli.main import run
from peritus.server.serve.study import read_study


def test_the_dots_are_as_the_truths_say(tmp_path):
    for item in read_study(peritus.starter(tmp_path, kind="estimation")).items[:4]:
        with Image.open(item.files[0]) as image:
            pixels = np.asarray(image)
        dots, hollow = ndimage.label(pixels < 128)[1], ndimage.label(pixels >= 128)[1] - 1
        assert 100 * (hollow if "hollow" in item.description else dots - hollow) / dots == float(item.truth)


@pytest.mark.parametrize("kind", ["comparison", "estimation"])
def test_each_suggested_setting_works(tmp_path, kind, capsys):
    assert run(["starter", str(tmp_path), "--kind", kind]) == 0
    assert "peritus serve" in capsys.readouterr().out
    study = tmp_path / "study.toml"
    study.write_text(re.sub(r"(?m)^# (?!scale)(\w+ = )", r"\1", study.read_text()))
    settings = read_study(study).settings
    assert (settings.kind, settings.trials, settings.groups) == (kind, 8, ("expert", "novice"))
    assert run(["starter", str(tmp_path)]) == 2
    assert read_study(study).settings == settings
