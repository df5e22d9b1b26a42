#!/usr/bin/env bash
# Lints, type-checks, validates and tests the Claude Code mods, then runs them in the real host.
# Arguments filter the real-host tests.
set -euo pipefail
cd "$(dirname "$0")/.."
. .ci/hosts.sh

mods=(syk shouldnt-you-know mental-model assumption-ledger)

npm ci --no-audit --no-fund --ignore-scripts
npx biome ci --error-on-warnings clients

# The host writes its type declarations beside each mod that it watches, so it is given a copy.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r clients/claude-code "$scratch/mods"
claude() {
  offline env -i -C "$scratch/mods" HOME="$scratch" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
    CLAUDE_CODE_PLUGIN_DIR_WATCH=1 "$SYK_TEST_CLAUDE" "$@" </dev/null
}

claude "${mods[@]/#/--plugin-dir=}" --print /syk >/dev/null
npx tsc --project "$scratch/mods"

for folder in . "${mods[@]}"; do
  report=$(claude plugin validate --strict "$folder") || { echo "$report"; exit 1; }
done
for mod in "${mods[@]}"; do
  claude plugin test "$mod"
done

host_tests mods "$@"
