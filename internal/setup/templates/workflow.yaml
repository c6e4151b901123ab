name: Namesake
on: pull_request
permissions:
  contents: read
jobs:
  crds:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # diff needs the merge base
          persist-credentials: false
[[- if .FromGo]]
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          go-version-file: go.mod
[[- end]]
      - run: make --keep-going namesake-check
        env:
          NAMESAKE_BASE: ${{ github.event.pull_request.base.sha }}
          NAMESAKE_FLAGS: --format github
