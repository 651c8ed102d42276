#!/usr/bin/env bash
# Installs the committed Python package in new environments, with no Node or compiler on the PATH, and tries it: from a
# git URL, and from a wheel that is built from the sdist. With --uv, `uv tool install` and `uvx` are tried too.
set -euo pipefail
root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
url="git+file://$root#subdirectory=python"
python="$(python3 -c 'import sys; print(sys.executable)')"
folder="$(mktemp -d)"
trap 'rm -rf "$folder"' EXIT
cd "$folder"

mkdir bin
for program in bash cp curl cut dirname git grep mktemp rm sh sleep uname ${1:+basename sed uv uvx}; do
  ln -s "$(command -v "$program")" bin/
done
bare() { PATH="$PWD/bin" "$@"; }

git clone --quiet "$root" clone
bare "$root/.venv/bin/python" -m build --outdir built clone/python >/dev/null
rm -rf clone

for source in "$url" built/*.whl; do
  rm -rf venv
  "$python" -m venv --without-pip venv
  bare "$root/.venv/bin/python" -m pip --python venv/bin/python install --quiet --no-compile "$source"
  bare "$root/scripts/try-command.sh" "$PWD/venv/bin/failloud"
  bare venv/bin/python - <<'END'
import uuid
import failloud

assert failloud.checked(lambda: {"revenue": 5})() == {"revenue": 5}
assert failloud.once(lambda order: "sent", name="send", key=str)(uuid.uuid4())["status"] == "applied"
try:
    failloud.checked(lambda: "<html><title>502 Bad Gateway</title></html>")()
except failloud.ToolFailure as failure:
    print(failure)
else:
    raise SystemExit("An error page passed.")
END
done

# The agent must get the user's own PATH, with no Node or Python of ours on it.
keeps_path() { { bare "$@" run --upstream http://127.0.0.1:9 -- sh -c 'echo "$PATH"' || true; } | grep -Fx "$PWD/bin"; }
keeps_path venv/bin/failloud

if [[ "${1:-}" == --uv ]]; then
  export UV_TOOL_DIR="$PWD/tools" UV_TOOL_BIN_DIR="$PWD/tools-bin" UV_PYTHON="$python"
  keeps_path uvx --from built/*.whl failloud
  for source in "$url" built/*.whl; do
    bare uv tool install --quiet --force "$source"
    bare "$root/scripts/try-command.sh" "$UV_TOOL_BIN_DIR/failloud"
  done
fi
