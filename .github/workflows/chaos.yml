name: Nightly chaos

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  search:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # The shards share a seed, which is new each night.
      - run: make chaos FOR=30m ARGS="--seed ${{ github.run_id }} --shard ${{ matrix.shard }}/${{ strategy.job-total }}"
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: righting-out

  correct-controllers:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make test-sweeps

  corpus:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # The operators are pinned, so their binaries keep.
      - uses: actions/cache@v5
        with:
          path: ~/.cache/righting/main
          key: corpus-${{ hashFiles('test/corpus/operators_test.go', 'sim/process/lockstep/overlay/**', 'go.mod') }}
      # Each runs in a network namespace, which Ubuntu lets no ordinary user make.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 && make test-corpus

  fidelity:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make build && bin/righting setup envtest
      # The seeds are new each night.
      - run: make --keep-going test-fidelity test-stand-ins SEED=${{ github.run_id }}

  report:
    needs: search
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      - run: make build && bin/righting report shards/* --out righting-out
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: report
          path: righting-out
