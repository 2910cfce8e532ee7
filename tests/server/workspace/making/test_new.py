"""Starting a test, and keeping its files whole."""

from dataclasses import replace
from pathlib import Path

import httpx
import pytest

import peritus
from peritus.server.serve.assignment import plan_of
from peritus.server.serve.study import read_study
from peritus.server.workspace.folder import Workspace
from peritus.server.workspace.making.draft import Draft
from peritus.server.workspace.making.new import copy_test, new_test
from peritus.server.workspace.making.rows import Row
from peritus.server.workspace.site import workspace_site


def shown(folder):
    items = read_study(folder / "study.toml").items
    return [(item.name, item.practice, item.truth, item.description, item.images) for item in items]


@pytest.mark.parametrize("kind", ["comparison", "estimation"])
def test_a_copy_shows_the_same_from_files_of_its_own(folder, tmp_path, kind):
    old = peritus.starter(tmp_path / "old", kind=kind).parent
    new = copy_test(Workspace(folder), old, "Again")
    assert shown(new) == shown(old)
    assert Draft(new).settings.background == Draft(old).settings.background
    assert all(file.is_relative_to(new) for row in Draft(new).rows for file in row.files)


@pytest.mark.parametrize(("same", "different"), [(13, 7), (1, 18), (5, 5)])
def test_each_examiner_meets_every_item_of_a_new_test(folder, tmp_path, same, different):
    (image := tmp_path / "a.png").touch()
    truths = ["same"] * same + ["different"] * different
    rows = [Row(f"i{n}", truth, (image, image)) for n, truth in enumerate(truths)]
    study = read_study(new_test(Workspace(folder), "All", items=rows) / "study.toml")
    (session,) = next(plan_of(study.settings, study.items, 1).lists())
    assert sorted(session) == list(range(len(rows)))
    assert study.notes == []


@pytest.mark.parametrize("size", [1, 2, 9])
def test_any_text_and_any_gap_is_read_back_as_it_was_saved(folder, size):
    texts = ["NA", "=1+1", 'a;b;"c",d', "007", "Total", "é\tü", "#1", "-", "1,5"][:size]
    rows = [Row(text, None, (None,), text) for text in texts]
    assert Draft(new_test(Workspace(folder), "Odd", kind="estimation", items=rows)).rows == rows
    rows = [Row(text, None, (None, None)) for text in texts]
    assert Draft(new_test(Workspace(folder), "Odd", items=rows)).rows == rows


@pytest.mark.parametrize("stop", range(4))
def test_a_change_to_three_files_is_whole_wherever_it_stops(folder, monkeypatch, stop):
    rows = [Row(name, "same", (None, None)) for name in "ab"]
    test = new_test(Workspace(folder), "Stopped", items=rows)
    moved, moves = [replace(rows[0], practice=True), rows[1]], iter(range(9))

    def stopping(move):
        def stopped(*paths):
            if next(moves) == stop:
                raise KeyboardInterrupt
            return move(*paths)

        return stopped

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", stopping(Path.rename))
        patch.setattr(Path, "replace", stopping(Path.replace))
        Draft(test).save(rows=moved)
    assert Draft(test).rows == (moved if stop else rows)


def test_a_draft_that_was_half_deleted_is_gone_at_the_next_start(folder, running, monkeypatch):
    new_test(Workspace(folder), "Spring v1.2")
    with workspace_site(folder, "secret") as site, running(site) as address, monkeypatch.context() as stopped:
        stopped.setattr("shutil.rmtree", lambda *path, **options: None)
        httpx.post(f"{address}/secret/tests/Spring v1.2/edit/delete", trust_env=False)
    with Workspace(folder).opened():
        assert list((folder / "tests").iterdir()) == []
