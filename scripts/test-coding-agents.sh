#!/usr/bin/env bash
# Runs Codex CLI, opencode and Gemini CLI under `failloud run`, with a scripted model and no network. Linux only.
# They are large, so they are kept out of the package's dependencies. Arguments go to vitest.
set -euo pipefail
cd "$(dirname "$0")/.."

export CODING_AGENTS="${CODING_AGENTS:-$PWD/.venv/coding-agents}"
npm install --prefix "$CODING_AGENTS" --save-exact --no-audit --no-fund --ignore-scripts \
  @openai/codex@0.177.4 opencode-ai@1.19.5 @google/gemini-cli@0.72.0
# Its install script links the binary for this machine.
npm rebuild --prefix "$CODING_AGENTS" opencode-ai

exec scripts/loopback-only.sh npx vitest run --project coding-agents "$@"
