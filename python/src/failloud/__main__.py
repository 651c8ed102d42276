"""The `failloud` command."""

import os
import signal
import subprocess
import sys
import sysconfig

from ._node import command_for


def main() -> None:
    _leave_uvx()
    command = [*command_for("cli/main.js"), *sys.argv[1:]]
    if sys.platform == "win32":
        # Windows has no exec. Its console sends Ctrl-C to Node as well, which decides when to end.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    # Node takes this process's place, and so gets its signals.
    os.execv(command[0], command)


def _leave_uvx() -> None:
    """uvx puts our own environment first on the PATH, where `python agent.py` would find none of its packages."""
    first, _, rest = os.environ.get("PATH", "").partition(os.pathsep)
    is_uvx = "UV" in os.environ and os.environ.get("VIRTUAL_ENV") != sys.prefix
    if is_uvx and first == sysconfig.get_path("scripts") and sys.prefix != sys.base_prefix:
        os.environ["PATH"] = rest


if __name__ == "__main__":
    main()
