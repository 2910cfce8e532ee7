"""Dropped images."""

import io

import numpy as np
import pytest
from PIL import Image

from peritus.server.serve import images
from peritus.server.serve.items import digest_of
from peritus.server.serve.roster import open_roster


def kept(editor):
    folder = editor.folder / "images"
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}


def test_a_bad_image_is_named_and_leaves_nothing(editor, picture):
    good = picture(1)
    editor.put("good.tif", good)
    for name, content, reason in [
        ("scans/cut.tif", good[:-200], "is damaged"),
        ("notes.png", b"not a picture", "is not an image"),
        ("empty.png", b"", "is not an image"),
        ("report.docx", good, "is not named as an image"),
    ]:
        assert editor.put(name, content).json()["text"].startswith(f"{name} {reason}")
    assert kept(editor) == {"good.tif": good}
    assert list((editor.folder.parent / ".arriving").iterdir()) == []


@pytest.mark.parametrize("second", ["Scans/a.tif", "scans/A.TIF"])
def test_one_file_never_replaces_another_unasked(editor, picture, second):
    one, two = picture(1), picture(2)
    assert editor.put("Scans/a.tif", one).json() == {"new": True}
    assert editor.put(second, one).json() == {"new": False}
    assert editor.put(second, two).json()["clash"]
    assert kept(editor) == {"Scans/a.tif": one}
    editor.put(second, two, clash="keep")
    editor.put(second, picture(3), clash="replace")
    assert kept(editor) == {"Scans/a.tif": picture(3), "Scans/a (2).tif": two}


def test_a_name_stays_inside_the_folder_of_images(editor):
    editor.add("../../up.tif", "C:\\scans\\nul.tif", "<b>&.tif")
    assert set(kept(editor)) == {"up.tif", "C_/scans/_nul.tif", "_b_&.tif"}
    assert editor.client.get(f"{editor.path}/image", params={"name": "./study.toml"}).status_code == 404


def test_an_upload_that_was_cut_off_can_be_repeated(editor, picture):
    def cut_off():
        yield picture(1)[:500]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        editor.put("a.tif", cut_off())
    assert editor.put("a.tif", picture(1)).json() == {"new": True}
    assert kept(editor) == {"a.tif": picture(1)}


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_nothing_is_converted_after_its_upload(editor, picture, monkeypatch, dtype):
    for n, name in enumerate(["q1", "k1", "q2", "k2"]):
        editor.put(f"{name}.tif", picture(n, (300, 600), dtype=dtype))
    editor.table("left,right,truth", "q1,k1,same", "q2,k2,different")
    monkeypatch.delattr(images, "_shown_pixels")
    small = editor.client.get(f"{editor.path}/image", params={"name": "q1.tif"})
    with Image.open(io.BytesIO(small.content)) as thumbnail:
        assert thumbnail.size == (240, 120)
        assert np.mean(thumbnail) == pytest.approx(127.5, abs=2)
    with open_roster(editor.folder / "study.toml") as roster:
        assert len(roster.images.files) == 4


def test_only_unused_images_are_deleted(editor):
    editor.add("a.tif", "b.tif", "c.tif", "d.tif").post("pair", left="a.tif", right="b.tif")
    editor.post("delete-image", image="a.tif"), editor.post("delete-image", image="c.tif")
    assert set(kept(editor)) == {"a.tif", "b.tif", "d.tif"}
    editor.post("delete-unused")
    assert set(kept(editor)) == {"a.tif", "b.tif"}


def test_a_remembered_hash_is_not_given_for_a_changed_file(tmp_path, monkeypatch):
    monkeypatch.setattr("peritus.server.serve.items.COARSEST_TIMES", -1)
    (path := tmp_path / "a").write_text("one")
    first = digest_of(path)
    path.write_text("other")
    assert digest_of(path) != first
