# Copy to .github/workflows/, and set the repository variable DOCMUSTER_REPOSITORY to the URL that
# you cloned docmuster from.
name: Nightly documents
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  # Built once, so that every shard and the merge run the same binary.
  install:
    runs-on: ubuntu-latest
    steps:
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/docmuster
          key: docmuster-${{ runner.os }}-1 # raise the number to upgrade
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$REPOSITORY" docmuster
        env:
          REPOSITORY: ${{ vars.DOCMUSTER_REPOSITORY }}

  shard:
    needs: install
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false # the merge needs every shard's report
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: ~/.cargo/bin/docmuster
          key: docmuster-${{ runner.os }}-1
          fail-on-cache-miss: true
      - run: docmuster run --shard "$SHARD/$SHARDS" --report "$RUNNER_TEMP/part-$SHARD.json"
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
          # Add your bots' keys here, and upload your outputs below.
      - if: ${{ !cancelled() }} # a shard that fails has a report too
        uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.shard }}
          path: ${{ runner.temp }}/part-${{ matrix.shard }}.json
          if-no-files-found: error
          overwrite: true

  merge:
    needs: [install, shard]
    if: ${{ !cancelled() && needs.install.result == 'success' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: ~/.cargo/bin/docmuster
          key: docmuster-${{ runner.os }}-1
          fail-on-cache-miss: true
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          path: ${{ runner.temp }}/parts
          merge-multiple: true
      - run: >-
          docmuster merge "$RUNNER_TEMP"/parts/part-*.json --format github
          --report "$RUNNER_TEMP/report.json" --report "$RUNNER_TEMP/report.html"
          --report "$RUNNER_TEMP/summary.md"
      - if: ${{ !cancelled() }}
        run: if [ -f "$RUNNER_TEMP/summary.md" ]; then cat "$RUNNER_TEMP/summary.md" >> "$GITHUB_STEP_SUMMARY"; fi
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: ${{ runner.temp }}/report.*
          overwrite: true
