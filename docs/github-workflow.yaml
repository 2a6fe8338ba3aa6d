# A search in four shards on GitHub Actions. Copy it to .github/workflows/ in a project that depends on novarace.
name: novarace
on: push
env:
  SCENARIO: cloud.yaml
  RUNS: 1000000
jobs:
  search:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      # Exit code 1 is a finding, which merge reports.
      - run: >
          npx --no novarace check "$SCENARIO" --runs "$RUNS" --jobs 2 --shard ${{ matrix.shard }}/4
          --out traces --json > shard-${{ matrix.shard }}.json || test $? = 1
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: |
            shard-*.json
            traces
  merge:
    needs: search
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: npx --no novarace merge shard-*.json
