"""A whole test through nginx with TLS, set up as the manual says."""

import re
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from peritus.server.listening import LOOPBACK, listen
from tests.programs import chromium, program
from tests.server.conftest import PATIENCE, QUIET
from tests.server.serve.browsing import at, type_answer

MANUAL = (Path(__file__).parents[3] / "docs/serve.md").read_text(encoding="utf-8")
NAME = "tests.example.org"


def configuration(folder, port, upstream, prefix):
    """The manual's, with this test's ports and files."""
    (server,) = re.findall(r"^server \{.*?^\}", MANUAL, re.DOTALL | re.MULTILINE)
    for theirs, ours in {
        "listen 443": f"listen {LOOPBACK}:{port}",
        f"/etc/ssl/{NAME}.pem": f'"{folder}/site.pem"',
        f"/etc/ssl/private/{NAME}.key": f'"{folder}/site.key"',
        "http://127.0.0.1:8000": upstream,
        "location /": f"location {prefix}/",
    }.items():
        assert server.count(theirs) == 1
        server = server.replace(theirs, ours)
    temporary = (f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    http = f"access_log access.log; {' '.join(temporary)} {server}"
    return (
        f"daemon off; master_process off; pid nginx.pid; error_log error.log; events {{}} http {{ {http} }}"
    )


@contextmanager
def nginx(folder, upstream, prefix):
    """Gives the port that it listens on."""
    command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "site.key"]
    certificate = [program("openssl"), "req", "-x509", *key, "-subj", f"/CN={NAME}", "-out", "site.pem"]
    subprocess.run(certificate, cwd=folder, check=True, capture_output=True)
    with listen(LOOPBACK, 0) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(configuration(folder, port, upstream, prefix), encoding="utf-8")
    with subprocess.Popen(command) as process:
        try:
            while not is_listening(port):
                assert process.poll() is None, (folder / "error.log").read_text()
                time.sleep(0.01)
            yield port
        finally:
            process.terminate()


def is_listening(port):
    with socket.socket() as caller:
        return caller.connect_ex((LOOPBACK, port)) == 0


@pytest.mark.parametrize("prefix", ["", "/latents"])
def test_a_whole_test_through_nginx(lab, browser, tmp_path_factory, prefix):
    site, folder = f"https://{NAME}{prefix}", tmp_path_factory.mktemp("nginx")
    lab.write(consent="May we?").start(url=site)
    with nginx(folder, lab.address, prefix) as port:
        # The browser finds the manual's name on loopback, and no other name at all.
        rules = [f"--host-resolver-rules=MAP {NAME} {LOOPBACK}:{port}, MAP * ~NOTFOUND", "--no-proxy-server"]
        with browser.browser_type.launch(executable_path=chromium(), args=QUIET + rules) as proxied:
            page, replies = proxied.new_page(ignore_https_errors=True), []
            page.set_default_timeout(PATIENCE)
            page.on("response", lambda reply: replies.append(reply))
            page.goto(site + lab.organiser)
            page.get_by_label("How many").fill("1")
            page.get_by_role("button", name="Make links").click()
            page.goto(page.get_by_role("link", name="Open", exact=True).get_attribute("href"))
            page.get_by_role("button", name="I agree").click()
            page.get_by_role("button", name="Start the test").click()
            at(page, "Trial 1 of 4")
            page.reload()
            for number in range(1, 5):
                type_answer(page, f"Trial {number} of 4", str(number))
            expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
            for reply in replies:
                assert reply.url.startswith(site) and reply.status < 400, reply.url
                assert reply.headers["server"].startswith("nginx")
    assert lab.export()["response"].to_list() == ["1", "2", "3", "4"]
    logs = "".join(path.read_text() for path in folder.glob("*.log"))
    assert "/t/" not in logs and lab.roster.secret not in logs
