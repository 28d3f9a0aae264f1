# Tests on Linux, macOS and Windows, and builds each one's release archive. A tag drafts a release.
name: systems

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # An archive needs a glibc as new as the one that it was built with, so Ubuntu is an old one.
        system: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - name: Install the Rust of rust-toolchain.toml
        run: rustup toolchain install
      - name: Test
        run: cargo test --locked --no-fail-fast
      - name: Build the archive
        run: scripts/archive dist
      - name: Run the catalogue and a new project from the archive
        run: |
          unpacked=$(mktemp -d)
          tar -xzf dist/*.tar.gz -C "$unpacked" --strip-components 1
          "$unpacked/warplab" run --device sim
          WARPLAB=$unpacked/warplab .ci/new-project --no-edits
      - uses: actions/upload-artifact@v5
        with:
          name: warplab-${{ runner.os }}
          path: dist/*.tar.gz
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag ./*.tar.gz SHA256SUMS
