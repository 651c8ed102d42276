"""Python's exceptions, in the terms that the library knows from Node's."""

import errno
import socket
from typing import Any

from ._values import class_names, shown

# These have no errno when the peer closes too early.
_RESETS = {"ConnectionResetError", "RemoteProtocolError", "ServerDisconnectedError", "IncompleteRead"}
_MAX_CAUSES = 10


def describe(error: BaseException) -> dict[str, Any]:
    holders = (error, getattr(error, "response", None))
    statuses = [getattr(holder, name, None) for holder in holders for name in ("status_code", "status")]
    return {
        "name": type(error).__name__,
        "message": shown(error),
        "code": _code_of(error),
        "status": next((status for status in statuses if isinstance(status, int)), None),
    }


def _code_of(error: BaseException | None) -> str | None:
    """HTTP clients keep the system's error several causes deep."""
    for _ in range(_MAX_CAUSES):
        if error is None:
            break
        if isinstance(error, socket.gaierror):
            return "EAI_AGAIN" if error.errno == socket.EAI_AGAIN else "ENOTFOUND"
        # Those of TLS are numbered apart.
        code = errno.errorcode.get(error.errno or 0) if isinstance(error, OSError) else None
        if code and "SSLError" not in class_names(error):
            return code.removeprefix("WSA")
        if _RESETS & class_names(error):
            return "ECONNRESET"
        is_group = "BaseExceptionGroup" in class_names(error)
        error = error.exceptions[0] if is_group else error.__cause__ or error.__context__  # type: ignore[attr-defined]
    return None
