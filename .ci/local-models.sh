#!/usr/bin/env bash
# Runs `syk review` through a real llama.cpp server, a real Ollama, and the real `claude -p` and
# `codex exec`. The first run downloads about 500 MB. Linux only; needs micromamba, python3 and npm.
#
# Usage: .ci/local-models.sh [TEST FILTER...]
set -euo pipefail
script=$(realpath "$0")
cd "$(dirname "$script")/.."

cache=$(realpath -m "${SYK_MODEL_CACHE:-target/ci/local-models}")
# Small enough for a test to overflow, and for a prompt that fills it to take seconds on one core.
window=2048
weights=$cache/tiny-$window.gguf

install_server() {
  [ -x "$cache/$1/bin/$2" ] || micromamba create -q -y -p "$cache/$1" -c conda-forge "$1=*=cpu*"
}

install_weights() {
  [ -e "$weights" ] && return
  python3 -m venv "$cache/python"
  "$cache/python/bin/pip" install -q gguf huggingface_hub ml_dtypes safetensors
  "$cache/python/bin/python" .ci/local-models-weights.py "$weights.part" $window "$cache/download"
  mv "$weights.part" "$weights"
  rm -r "$cache/python" "$cache/download"
}

wait_for() {
  curl --silent --fail --noproxy '*' --output /dev/null \
    --retry 60 --retry-delay 1 --retry-all-errors "$1" || { cat "$2"; return 1; }
}

# The model cannot judge code and would ramble, so both servers are set to keep its replies short.
serve_and_run() {
  state=$(mktemp -d)
  servers=()
  trap 'kill "${servers[@]}"; wait; rm -r "$state"' EXIT

  export SYK_TEST_LLAMA=http://127.0.0.1:18471
  env -i HOME="$state" "$cache/llama.cpp/bin/llama-server" --model "$weights" --alias tiny \
    --host 127.0.0.1 --port "${SYK_TEST_LLAMA##*:}" --ctx-size $window --parallel 1 --threads 1 \
    --flash-attn off --cache-type-k f32 --cache-type-v f32 --grammar 'root ::= "none"' \
    --no-webui --offline >"$state/llama.log" 2>&1 &
  servers+=($!)

  export SYK_TEST_OLLAMA=http://127.0.0.1:18472
  ollama=(env -i HOME="$state" OLLAMA_HOST="$SYK_TEST_OLLAMA" OLLAMA_NO_CLOUD=1 "$cache/ollama/bin/ollama")
  "${ollama[@]}" serve >"$state/ollama.log" 2>&1 &
  servers+=($!)

  cat >"$state/Modelfile" <<MODEL
FROM $weights
TEMPLATE """<|im_start|>user
{{ .Prompt }}<|im_end|>
<|im_start|>assistant
The capital of France is"""
PARAMETER stop .
PARAMETER stop ,
PARAMETER temperature 0
PARAMETER num_thread 1
MODEL
  wait_for "$SYK_TEST_LLAMA/health" "$state/llama.log"
  wait_for "$SYK_TEST_OLLAMA/api/version" "$state/ollama.log"
  "${ollama[@]}" create tiny --file "$state/Modelfile" 2>>"$state/ollama.log" ||
    { cat "$state/ollama.log"; return 1; }
  "$@"
}

if [ "${1:-}" = --serve ]; then
  serve_and_run "${@:2}"
  exit
fi

. .ci/hosts.sh
install_server llama.cpp llama-server
install_server ollama ollama
install_weights
cargo test --workspace --test backends --no-run
offline "$script" --serve \
  cargo test --offline --workspace --test backends -- --ignored --test-threads 1 "$@"
