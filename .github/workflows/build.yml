# Builds a wheel and an archive for each platform, as artifacts of the run. It publishes nothing.
name: build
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
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.95"
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out wheels
      - name: Make an archive of the wheel's binary
        run: python .ci/archive.py wheels/*.whl "archives/driftgate-$TARGET"
      - name: Install the wheel, and find the demo's findings
        if: matrix.target != 'x86_64-apple-darwin'
        run: |
          pip install wheels/*.whl
          driftgate check fixtures/demo --format short > found || [ $? = 1 ]
          grep protocol-action-packet/written found
      - uses: actions/upload-artifact@v6
        with:
          name: driftgate-${{ matrix.target }}
          path: |
            wheels/*
            archives/*
