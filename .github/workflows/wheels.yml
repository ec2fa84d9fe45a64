# Builds the binary wheels, and runs the main example from each.
name: wheels
on:
  workflow_dispatch:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes bzip2 ca-certificates git python3-venv xz-utils
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
      - run: PATH=$HOME/micromamba-bin:$PATH scripts/wheel
      - name: Run the main example with no system compiler
        run: |
          python3 -m venv /tmp/chaos
          /tmp/chaos/bin/pip install "$(echo dist/*.whl)[compiler]"
          /tmp/chaos/bin/chaosweep run examples/bifurcation.toml --plot 2>messages
          cat messages
          if grep -q warning messages; then exit 1; fi
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: dist/*.whl
