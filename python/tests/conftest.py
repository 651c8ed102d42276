import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import failloud


@pytest.fixture
def start(tmp_path):
    """Starts a program in a process group of its own, with pipes."""
    started = []

    def start(source, name="program.py", cwd=tmp_path):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source)
        env = {**os.environ, "PYTHONPATH": str(Path(failloud.__file__).parents[1]), "HOME": str(tmp_path)}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-u", "-X", "dev", tmp_path / name]
        started.append(subprocess.Popen(command, cwd=cwd, env=env, text=True, start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def site():
    """Answers /STATUS with a large id, and /slow too late."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/slow":
                return time.sleep(1)
            self.send_response(int(self.path[1:]))
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(b'{"id": 9007199254740993}')

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
