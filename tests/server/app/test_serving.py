import os
import re
import signal
import subprocess
import sys
import threading

import httpx
import pytest

import peritus
from peritus.cli.main import run
from peritus.server.listening import LOOPBACK, listen


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_the_printed_address_works_and_ctrl_c_stops_a_run_quietly():
    command = [sys.executable, "-m", "peritus", "app", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.fullmatch(r".* (http://127\.0\.0\.1:\d+/)\n", server.stdout.readline())[1]
            with httpx.Client(trust_env=False, timeout=60) as client:
                assert "Drop a file here" in client.get(address).text
                long_run = {"action": "run", "experiments": "1000000"}
                assert "Cancel" in client.post(f"{address}plans", data=long_run).text
            server.send_signal(signal.SIGINT)
            assert (server.communicate(timeout=60)[1], server.returncode) == ("", 0)
        finally:
            server.kill()


@pytest.mark.parametrize("terminal", [True, False])
def test_a_browser_opens_only_from_a_terminal(terminal, monkeypatch, capsys):
    opened = []
    monkeypatch.setattr("peritus.server.app.serving.run", lambda *arguments: None)
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setattr(threading.Thread, "start", threading.Thread.run)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    peritus.app()
    assert opened == (re.findall(r"http\S+", capsys.readouterr().out) if terminal else [])


def test_a_port_that_is_taken_is_refused(capsys):
    with listen(LOOPBACK, 0) as taken:
        assert run(["app", "--port", str(taken.getsockname()[1])]) == 2
    assert "is taken by another program" in capsys.readouterr().err
