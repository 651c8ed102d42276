#!/usr/bin/env bash
# Installs what `npm run test:full` needs besides Node: PHP, Java, PostgreSQL, Chromium, Python packages in .venv, the
# agent frameworks and the real model. Tests start PostgreSQL clusters of their own.
# A second run installs only what is missing or has changed.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

say() { echo "install-test-tools: $*" >&2; }

missing=()
command -v curl >/dev/null || missing+=(curl)
php -r 'exit(extension_loaded("curl") ? 0 : 1);' 2>/dev/null || missing+=(php-cli php-curl)
python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
command -v javac >/dev/null || missing+=(default-jdk-headless)
PATH="$PATH:/usr/sbin:/sbin" command -v ip >/dev/null || missing+=(iproute2)
command -v chromium >/dev/null || missing+=(chromium)
command -v systemd-analyze >/dev/null || missing+=(systemd)

if ((${#missing[@]} > 0)); then
  command -v apt-get >/dev/null || { say "install the equivalents of these Debian packages, and retry: ${missing[*]}"; exit 1; }
  say "installing ${missing[*]}"
  apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
fi

# The copy is made last, so it marks a finished installation.
if ! cmp -s test/requirements.txt .venv/requirements.txt; then
  say "installing Python packages into .venv"
  python3 -m venv .venv
  .venv/bin/python -m pip install --quiet --disable-pip-version-check -r test/requirements.txt
  cp test/requirements.txt .venv/requirements.txt
fi

# Debian has no actionlint.
if ! PATH="$PATH:.venv/actionlint/bin" command -v actionlint >/dev/null; then
  micromamba create --quiet --yes --prefix "$PWD/.venv/actionlint" --channel conda-forge actionlint >/dev/null ||
    say "test/deploy.full.test.ts needs actionlint. Put it or micromamba on the PATH."
fi

# Both mostly wait for downloads.
scripts/install-agents.sh &
agents=$!
scripts/install-model.sh
wait "$agents"
