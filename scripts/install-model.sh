#!/usr/bin/env bash
# Installs the real model that the tests use: Ollama from conda-forge, and SmolLM2-1.7B-Instruct from Hugging Face.
# Everything goes into $FAILLOUD_TEST_CACHE (default ~/.cache/failloud-test): 2 GB, and 12 GB while it is being built.
# A second run does nothing, unless scripts/Modelfile has changed.
set -euo pipefail

cache="${FAILLOUD_TEST_CACHE:-$HOME/.cache/failloud-test}"
modelfile="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/Modelfile"
source_url="https://huggingface.co/HuggingFaceTB/SmolLM2-1.7B-Instruct/resolve/main"
source_files=(config.json generation_config.json special_tokens_map.json tokenizer.json tokenizer_config.json
  model.safetensors)

mkdir -p "$cache"
cache="$(cd "$cache" && pwd)"
ollama="$cache/ollama/bin/ollama"
manifests="$cache/models/manifests/registry.ollama.ai/library"
log="$cache/install.log"
server=""

say() { echo "install-model: $*" >&2; }
die() { say "$*"; exit 1; }

# Runs a noisy command, and shows its output only if it fails.
quietly() {
  "$@" >"$log" 2>&1 || { tail -n 20 "$log" >&2; die "failed: $*"; }
}

start_server() {
  local address=""
  mkdir -p "$cache/home"
  # Port 0 takes any free port, and the log names it. HOME keeps Ollama's key pair out of the user's own folder.
  : >"$cache/server.log"
  HOME="$cache/home" OLLAMA_MODELS="$cache/models" OLLAMA_HOST=127.0.0.1:0 OLLAMA_NO_CLOUD=1 \
    "$ollama" serve >>"$cache/server.log" 2>&1 &
  server=$!
  for _ in $(seq 300); do
    address="$(sed -n 's/.*Listening on \(127\.0\.0\.1:[0-9]*\).*/\1/p' "$cache/server.log")"
    if [[ -n "$address" ]]; then
      export OLLAMA_HOST="$address"
      quietly "$ollama" list
      return
    fi
    kill -0 "$server" 2>/dev/null || break
    sleep 0.2
  done
  die "Ollama did not start; see $cache/server.log"
}

stop_server() {
  [[ -n "$server" ]] || return 0
  kill "$server" 2>/dev/null || true
  wait "$server" 2>/dev/null || true
  server=""
}
trap stop_server EXIT

if [[ -x "$ollama" && -f "$manifests/smollm2/latest" ]] && cmp -s "$modelfile" "$cache/Modelfile"; then
  say "up to date in $cache"
  exit 0
fi

if [[ ! -x "$ollama" ]]; then
  command -v micromamba >/dev/null ||
    die "micromamba is needed to install Ollama and is not on PATH. Install it (https://mamba.readthedocs.io) and retry."
  say "installing Ollama"
  quietly micromamba create -y -p "$cache/ollama" -c conda-forge 'ollama=0.24.0=cpu*'
fi

if [[ ! -f "$manifests/smollm2-weights/latest" ]]; then
  say "downloading SmolLM2-1.7B-Instruct (3.4 GB)"
  mkdir -p "$cache/weights"
  for file in "${source_files[@]}"; do
    [[ -f "$cache/weights/$file" ]] && continue
    quietly curl -fsSL --retry 3 -o "$cache/weights/$file.part" "$source_url/$file"
    mv "$cache/weights/$file.part" "$cache/weights/$file"
  done
  say "converting it"
  echo "FROM ." >"$cache/weights/Modelfile"
  start_server
  # On a CPU, q8_0 reads prompts faster than q4_K_M, and takes less time to make.
  quietly "$ollama" create smollm2-weights --quantize q8_0 -f "$cache/weights/Modelfile"
  stop_server
fi

# The conversion leaves two unquantized copies in Ollama's store, which no manifest refers to.
rm -rf "$cache/weights"
for blob in "$cache"/models/blobs/sha256-*; do
  grep -rqF "${blob##*/sha256-}" "$cache/models/manifests" || rm -f "$blob"
done

say "building smollm2"
start_server
quietly "$ollama" create smollm2 -f "$modelfile"
cp "$modelfile" "$cache/Modelfile"
say "ready in $cache"
