"""`peritus serve` as a process of its own."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

import peritus
from peritus.cli.main import run
from peritus.mentions import flag
from peritus.server.serve import ServeOptions


@contextmanager
def served(lab):
    command = [sys.executable, "-m", "peritus", "serve", str(lab.study), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = next(
                filter(None, (re.search(r"(http://127.0.0.1:\d+)(\S+)", line) for line in process.stdout))
            )
            with httpx.Client(base_url=found[1], trust_env=False, verify=False, timeout=60) as lab.client:
                lab.organiser = found[2]
                yield process
        finally:
            process.kill()


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C as a signal")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_answers_outlive_a_kill_and_nothing_is_logged(lab, stop):
    with served(lab.write()) as process:
        examiner = lab.invite().start()
        examiner.answer("3", "11")
        process.kill()
    assert lab.export()["response"].to_list() == ["3", "11", None, None]
    with served(lab) as process:
        assert examiner.answer("5")["position"] == 3
        assert examiner.get("/nothing").status_code == 404
        process.send_signal(stop)
        assert (process.wait(60), process.stderr.read()) == (0, "")
        assert process.stdout.read().strip() == "Press Ctrl-C to stop. Run the same command to carry on."
    assert not list(lab.folder.glob("*-wal"))
    assert b"127.0.0.1" not in (lab.folder / "answers.sqlite").read_bytes()


def test_the_help_has_every_option(capsys):
    run(["serve", "--help"])
    assert set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) == set(map(flag, ServeOptions.listed()))


def test_faults_are_found_before_serving(lab, capsys):
    assert run(["serve", str(lab.study), "--port", "0"]) == 2
    assert "peritus starter" in capsys.readouterr().err
    lab.write().start()
    assert run(["serve", str(lab.study), "--port", lab.address.rpartition(":")[2]]) == 2
    assert "is taken" in capsys.readouterr().err
    assert run(["serve", str(lab.study), "--url", "lab.example"]) == 2
    assert "--url must be" in capsys.readouterr().err
    with pytest.raises(peritus.InputError, match="`url` must be"):
        peritus.serve(lab.study, url="lab.example")
