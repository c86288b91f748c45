# Copy to .github/workflows/, and fill in the repository that has docmuster and one of its commits.
name: Documents
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: OWNER/REPOSITORY@COMMIT
        with:
          brief: brief.yaml
          paths: docs
          changed-since: origin/${{ github.base_ref }}
