"""A server on loopback that stands in for all the repositories."""

import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import panelwise as pw
from panelwise.fetching import downloads


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        replies = self.server.replies.get(self.path, [Reply(status=404)])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    def log_message(self, *_):
        """Standard error is the product's."""


class Server(ThreadingHTTPServer):
    Reply = Reply

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.asked, self.pauses = {}, [], []

    def serve(self, path, *replies):
        """Give these replies in turn, and the last from then on."""
        bodies = [reply.encode() if isinstance(reply, str) else reply for reply in replies]
        self.replies[path] = [body if isinstance(body, Reply) else Reply(body) for body in bodies]

    def index(self, path, *names):
        links = "".join(f'<a href="{name}">{name}</a>\n' for name in ("/geo/", *names))
        self.serve(path, f"<!DOCTYPE HTML>\n<html><body><pre>{links}</pre></body></html>")


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Every address leads here, under the word that tells its variable from the others."""
    with Server() as running:
        for variable in downloads.ADDRESSES:
            prefix = variable.removeprefix("PANELWISE_").removesuffix("_URL").lower()
            monkeypatch.setenv(variable, f"http://127.0.0.1:{running.server_port}/{prefix}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloads, "sleep", running.pauses.append)
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def fetched():
    return lambda accession, **options: pw.read(pw.fetch(accession, **options))


@pytest.fixture
def refusal():
    def message(accession, **options):
        with pytest.raises(pw.InputError) as caught:
            pw.fetch(accession, **options)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return message
