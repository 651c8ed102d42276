#!/usr/bin/env bash
# Installs the frameworks of test/agents. Their dependencies conflict, so each Python one has its own environment.
# A second run installs only what has changed.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# As pip does, trust the machine's own certificates.
export UV_NATIVE_TLS=1
for pins in test/agents/*/requirements.txt; do
  venv=".venv/agents/$(basename "$(dirname "$pins")")"
  [[ -d $venv ]] || .venv/bin/uv venv --quiet --python .venv/bin/python "$venv"
  .venv/bin/uv pip install --quiet --python "$venv" --requirements "$pins"
done

# Mastra is 160 MB and declares a newer Node than ours, so it stays out of the package's own dependencies.
cd test/agents/mastra
if ! cmp -s package-lock.json node_modules/.installed; then
  npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
  cp package-lock.json node_modules/.installed
fi
