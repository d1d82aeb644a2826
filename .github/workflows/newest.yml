# Shows whether a cap in pyproject.toml can be raised. A failure here stops no deployment.
name: Newest libraries

on:
  schedule:
    - cron: "41 4 * * 2" # each Tuesday
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    env:
      SAMEBITS_CI_LACKS: qemu
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - uses: actions/setup-node@v7
        with:
          node-version: "26"
      # pip only warns that these pass our caps. MkDocs stays, as Material has the same cap on it.
      - run: ./run pip install --upgrade av llvmlite mcp numba snakemake wgpu
      - run: .ci/run --thorough
