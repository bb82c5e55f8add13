name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: .tools
          key: tools-${{ hashFiles('containers/**', 'scripts/**', 'pyproject.toml') }}
      - run: .ci/run

  nf-test:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        nextflow: ["25.04.4", latest-stable]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: .tools
          key: tools-${{ hashFiles('containers/**', 'scripts/**', 'pyproject.toml') }}
      - run: make setup
      - uses: nf-core/setup-nextflow@v2
        with:
          version: ${{ matrix.nextflow }}
      - uses: nf-core/setup-nf-test@v1
        with:
          version: 0.9.5
      - name: Run nf-test on this Nextflow, not the one that set-up installed
        run: |
          nf-test version
          NEXTFLOW_HOME=$(dirname "$(command -v nextflow)") make nf-test
