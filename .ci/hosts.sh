# Sourced from the repository's root by the scripts that test against real agents. Linux only.
#
# Installs the pinned Claude Code and Codex under $SYK_HOST_CACHE (default target/ci/hosts), exports
# their paths as SYK_TEST_CLAUDE and SYK_TEST_CODEX, and defines `offline` and `host_tests`.

claude_version=2.1.358
codex_version=0.177.4
host_cache=$(realpath -m "${SYK_HOST_CACHE:-target/ci/hosts}")

if ! command -v tmux >/dev/null || ! command -v ip >/dev/null; then
  apt-get update -qq && apt-get install -y -qq tmux iproute2
fi

# npm_host PACKAGE VERSION PROGRAM: installs the package once and prints the program's path.
npm_host() {
  local prefix=$host_cache/$3-$2
  mkdir -p "$prefix"
  flock "$prefix.lock" sh -c 'test -e "$1/installed" ||
    { npm install --no-audit --no-fund --prefix "$1" "$2" >&2 && touch "$1/installed"; }' \
    sh "$prefix" "$1@$2" || return
  echo "$prefix/node_modules/.bin/$3"
}

SYK_TEST_CLAUDE=$(npm_host @anthropic-ai/claude-code $claude_version claude)
SYK_TEST_CODEX=$(npm_host @openai/codex $codex_version codex)
export SYK_TEST_CLAUDE SYK_TEST_CODEX

# offline COMMAND...: runs it with loopback as the only network. Whatever it leaves running, such as
# Codex's background server, ends with it. The shell stays as process 1 to reap orphans.
offline() {
  unshare --map-root-user --net --pid --fork --mount-proc --kill-child \
    bash -c 'ip link set lo up && "$@"; exit $?' bash "$@"
}

# host_tests BINARY [FILTER...]: runs the ignored tests of one test binary offline, one at a time.
host_tests() {
  cargo test --workspace --test "$1" --no-run &&
    offline cargo test --offline --workspace --test "$1" -- --ignored --test-threads 1 "${@:2}"
}
