"""A download server on loopback, which can break off and resume."""

import io
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers["Authorization"]))
        body, start = server.files.get(self.path[1:]), 0
        version = f'"{hash(body)}"'
        if server.resumes and self.headers["Range"] and self.headers["If-Range"] == version:
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        self.send_response(404 if body is None else 206 if start else 200)
        body = (body or b"")[start:]
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", version)
        self.end_headers()
        server.cuts -= 1
        server.sent += self.wfile.write(body[: server.cut_after if server.cuts >= 0 else None])

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.cuts = {}, [], 0
        server.resumes, server.cut_after, server.sent = False, 100, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
