"""The child process that runs the TypeScript library. It ends when its input does, and so with this process."""

import json
import os
import subprocess
import threading
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, cast

from ._node import HERE, command_for

Message = dict[str, Any]


class Child:
    """Its two threads do all the reading and writing, so no caller waits on a pipe or can leave half a line in one."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            command_for("bridge/main.js"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            cwd=HERE,
            # Those options are meant for the user's own Node programs.
            env={name: value for name, value in os.environ.items() if name != "NODE_OPTIONS"},
            # Ctrl-C is for the parent, which may want to go on.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.chunks_heard = 0
        self.ended: str | None = None
        self._input, self._output = cast(Any, self.process.stdin), cast(Any, self.process.stdout)
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self._waiting: dict[int, Future[Message]] = {}
        for work in (self._write, self._read):
            threading.Thread(target=work, name="failloud", daemon=True).start()

    def tell(self, message: Message) -> None:
        self._outbox.put(json.dumps(message, allow_nan=False).encode() + b"\n")

    def ask(self, call: int, message: Message) -> Future[Message]:
        """Gives the next message of this call, or `{"ended": why}`."""
        future: Future[Message] = Future()
        future.set_running_or_notify_cancel()
        self._waiting[call] = future
        self.tell({"id": call, **message})
        if self.ended:
            self._settle(call, {"ended": self.ended})
        return future

    def cancel(self, call: int, is_busy: bool) -> None:
        self._waiting.pop(call, None)
        self.tell({"id": call, "cancel": "busy" if is_busy else "idle"})

    def end(self, why: str) -> None:
        self.ended = self.ended or why
        self.process.kill()
        self._outbox.put(b"")
        for call in list(self._waiting):
            self._settle(call, {"ended": self.ended})

    def disown(self) -> None:
        """After a fork, the child and its pipes are the parent's alone."""
        self.ended = "belongs to the process that this one was forked from"
        self.process.returncode = 0
        self._input.close()
        self._output.close()

    def _settle(self, call: int, message: Message) -> None:
        if future := self._waiting.pop(call, None):
            future.set_result(message)

    def _write(self) -> None:
        with suppress(OSError), self._input:
            while rest := memoryview(self._outbox.get()):
                while rest:
                    rest = rest[self._input.write(rest) :]

    def _read(self) -> None:
        # A buffered reader has a lock, which a fork could copy while it is held.
        pending = bytearray()
        with suppress(OSError, ValueError), self._output:
            while chunk := self._output.read(1 << 16):
                self.chunks_heard += 1
                pending += chunk
                if b"\n" in chunk:
                    *lines, pending = pending.split(b"\n")
                    for message in map(json.loads, lines):
                        self._settle(message.get("id"), message)
        self.end("died")
        self.process.wait()


_lock = threading.RLock()
_child: Child | None = None


def living_child() -> Child:
    global _child
    with _lock:
        if _child is None or _child.ended or _child.process.poll() is not None:
            _child = Child()
        return _child


def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()
    if _child:
        _child.disown()


if hasattr(os, "register_at_fork"):
    # The lock keeps a fork from copying pipes that are still being made.
    os.register_at_fork(
        before=lambda: _lock.acquire(), after_in_parent=lambda: _lock.release(), after_in_child=_after_fork
    )
