/** Python runs a `sitecustomize` on its path at every start. Ours takes the place of the user's, so it runs that too. */
export const PYTHON_PRELUDE = `
import json
import os
import sys
from importlib.machinery import PathFinder

_OWN = json.loads(os.environ.get("FAILLOUD_CHILD_ENV", "[]"))
_PROXY = os.environ.get("FAILLOUD_PROXY", "")
_FOLDER = os.path.dirname(__file__)


def _watch(event: str, args: tuple) -> None:
    # MCP clients start their servers with only a few variables.
    if event == "subprocess.Popen" and isinstance(args[3], dict) and "FAILLOUD_PROXY" not in args[3]:
        env = args[3]
        for name, value, separator in _OWN:
            env[name] = value + separator + env[name] if separator and env.get(name) else value
        env["FAILLOUD_CHILD_ENV"] = json.dumps(_OWN)
    elif event == "socket.connect" and isinstance(args[1], tuple) and args[0].type == 1:
        path = os.environ.get("FAILLOUD_PORTS", "")
        if os.path.exists(path):
            with open(path, "a") as file:
                print(args[1][1], file=file)


def _redirect(client) -> None:
    request = client.ClientSession._request

    def _request(self, *args, **kwargs):
        is_web = isinstance(self.connector, client.TCPConnector) and "Upgrade" not in (kwargs.get("headers") or ())
        if is_web and not kwargs.get("proxy"):
            kwargs["proxy"] = _PROXY
            for context in kwargs.get("ssl"), getattr(self.connector, "_ssl", None):
                if hasattr(context, "load_verify_locations"):
                    context.load_verify_locations(os.path.join(_FOLDER, "node.pem"))
        return request(self, *args, **kwargs)

    client.ClientSession._request = _request


class _Aiohttp:
    """aiohttp reads no proxy variable, unless it is told to read .netrc too."""

    def find_spec(self, name: str, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name == "aiohttp.client" else None
        if spec:
            run = spec.loader.exec_module
            spec.loader.exec_module = lambda module: run(module) or _redirect(module)
        return spec


if _PROXY:
    sys.addaudithook(_watch)
    sys.meta_path.insert(0, _Aiohttp())

sys.path[:] = [entry for entry in sys.path if entry != _FOLDER]
_self = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError:
    pass
finally:
    sys.modules.setdefault(__name__, _self)
`;
