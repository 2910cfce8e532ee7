import httpx
import pytest
from starlette.responses import PlainTextResponse

from peritus.server.listening import LOOPBACK, is_local, listen
from peritus.server.pages import new_app
from tests.refusals import refused


@pytest.fixture(scope="module")
def client(running):
    async def echo(request):
        return PlainTextResponse(await request.body())

    app = new_app(addresses=["https://lab.example/test"], max_body=1024)
    app.add_route("/", echo, methods=["GET", "POST"])
    with running(app) as address, httpx.Client(base_url=address, trust_env=False) as client:
        yield client


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("GET", {"host": "localhost:1"}, 200),
        ("GET", {"host": "[::1]:1"}, 200),
        ("GET", {"host": "lab.example"}, 200),
        ("GET", {"host": "other.example"}, 400),
        ("GET", {"host": "127.0.0.1.other.example"}, 400),
        ("POST", {"host": "localhost:1", "origin": "http://localhost:1"}, 200),
        ("POST", {"host": "localhost:1", "origin": "http://localhost:2"}, 403),
        ("POST", {"origin": "https://lab.example"}, 200),
        ("POST", {"origin": "null"}, 403),
        ("POST", {"sec-fetch-site": "same-site", "sec-fetch-dest": "document"}, 403),
        ("GET", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"}, 403),
        ("GET", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 200),
    ],
)
def test_other_sites_may_only_link(client, method, headers, status):
    assert client.request(method, "/", headers=headers).status_code == status


def test_a_body_is_limited_whether_or_not_its_length_is_declared(client):
    assert client.post("/", content=b"x" * 1024).status_code == 200
    assert client.post("/", content=iter([b"x" * 512] * 2)).status_code == 200
    for body in (b"x" * 1025, iter([b"x" * 1000] * 2)):
        reply = client.post("/", content=body)
        assert (reply.status_code, reply.text) == (413, "The request is larger than the limit of 1 kB.")


@pytest.mark.parametrize("path", ["/", "/static/base.css", "/static/none.css", "/docs"])
def test_every_reply_has_the_policy(client, path):
    headers = client.get(path, headers={"accept": "text/html"}).headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert (headers["referrer-policy"], headers["cache-control"]) == ("strict-origin", "no-store")
    assert not {"server", "etag", "last-modified"} & set(headers)


def test_a_taken_port_is_named():
    with listen(LOOPBACK, 0) as first:
        assert is_local(first)
        port = first.getsockname()[1]
        with refused(f"Port {port} is taken.*--port"):
            listen(LOOPBACK, port)
    with refused("--port must be"):
        listen(LOOPBACK, 70_000)
