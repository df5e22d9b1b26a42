# A tag such as v0.1.0 makes a draft release. A manual run only builds the archives.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older Ubuntu, since a binary needs a glibc at least as new as its builder's.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      NAME: syk-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable && rustup default stable
      - name: Build
        run: cargo install --locked --path clients --target "$TARGET" --root built --no-track
      - name: Try the binary
        run: SYK_HOME="$RUNNER_TEMP/syk" built/bin/syk review examples/session.jsonl --dry-run
      - name: Pack
        run: |
          mv built/bin "$NAME"
          cp README.md LICENSE "$NAME"
          mkdir "$NAME/completions" dist
          for shell in bash fish powershell zsh; do
            "$NAME/syk" completions "$shell" >"$NAME/completions/syk.$shell"
          done
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_REPO: ${{ github.repository }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: |
          sha256sum syk-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes syk-* SHA256SUMS
