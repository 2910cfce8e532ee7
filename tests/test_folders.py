import os
import stat
from pathlib import Path

import pytest

import peritus
from peritus.cli import shared
from peritus.cli.main import run
from peritus.folders import FileSet
from peritus.output import writing
from tests.refusals import refused
from tests.trials import comparison_trials

FIRST, SECOND = [("a.csv", b"1"), ("b.csv", b"2")], [("a.csv", b"3"), ("c.csv", b"4")]
posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def files(tmp_path):
    (files := FileSet(tmp_path, "tables", "measures")).write(FIRST)
    return files


def test_a_rerun_replaces_the_run_and_nothing_else(files, tmp_path):
    (tmp_path / "mine.csv").write_bytes(b"mine")
    files.write(SECOND)
    assert held(tmp_path) == dict(SECOND) | {
        "mine.csv": b"mine",
        ".peritus-tables": files.record.read_bytes(),
    }


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.csv", "changed"), ("b.csv", "changed"), ("c.csv", "no record"), (".peritus-tables", "no record")],
)
def test_a_file_that_is_the_user_s_stops_the_run(files, tmp_path, name, message):
    (tmp_path / name).write_bytes(b"mine")
    before = held(tmp_path)
    with refused(message):
        files.write(SECOND)
    assert held(tmp_path) == before


def test_two_analyses_do_not_mix(files, tmp_path):
    with refused("tables of peritus measures"):
        FileSet(tmp_path, "tables", "errors").check()


@pytest.mark.parametrize("failing", range(3))
def test_a_move_that_fails_leaves_the_earlier_run(files, tmp_path, monkeypatch, failing):
    before, moves, move = held(tmp_path), iter(range(99)), Path.replace

    def replace(source, target):
        if next(moves) == failing:
            raise PermissionError("open in a spreadsheet")
        return move(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(PermissionError):
        files.write(SECOND)
    assert held(tmp_path) == before


@posix
def test_a_rerun_is_as_private_as_the_run_before(files, tmp_path):
    (tmp_path / "a.csv").chmod(0o640)
    (tmp_path / "b.csv").chmod(0o600)
    assert list(map(mode, files.write(SECOND))) == [0o640, 0o600]


@posix
@pytest.mark.parametrize("private", [0o600, 0o640, 0o400])
def test_a_file_keeps_its_permissions_and_its_draft_has_no_more(tmp_path, private):
    (path := tmp_path / "answers.csv").touch(private)
    (link := tmp_path / "link.csv").symlink_to(path)
    with writing(link) as draft:
        assert not mode(draft) & 0o077
        draft.write_text("new")
    assert (mode(path), path.read_text(), link.is_symlink()) == (private, "new", True)


@pytest.mark.parametrize(("flag", "name"), [("-o", "items.csv"), ("--figures", "roc.svg")])
@pytest.mark.parametrize("command", ["measures", "report"])
def test_a_clash_is_refused_before_the_file_is_read(tmp_path, monkeypatch, capsys, command, flag, name):
    (tmp_path / name).write_text("mine")
    monkeypatch.setattr(shared, "load_study", pytest.fail)
    assert run([command, "trials.csv", flag, str(tmp_path)]) == 2
    assert f"{name} would be replaced" in " ".join(capsys.readouterr().err.split())


def test_tables_without_a_record_are_replaced_unless_they_are_newer_than_about(tmp_path):
    settings = '{""version"": ""0.1.0"", ""analysis"": ""measures"", ""options"": {}}'
    (tmp_path / "about.csv").write_bytes(f'topic,text\nsettings,"{settings}"\n'.encode())
    (bands := tmp_path / "bands.csv").write_text("band\n")
    written = (tmp_path / "about.csv").stat().st_mtime
    result = peritus.measures(peritus.load(comparison_trials(), scale="1..12"))
    os.utime(bands, (written, written + 5))
    with refused(r"bands\.csv may have been changed"):
        result.save(tmp_path)
    os.utime(bands, (written, written - 1))
    result.save(tmp_path)
    assert {path.stem for path in tmp_path.glob("*.csv")} == {*result.tables, "about"}
