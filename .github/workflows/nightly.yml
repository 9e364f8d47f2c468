name: Nightly

on:
  schedule:
    - cron: 17 2 * * *
  workflow_dispatch:
    inputs:
      accept:
        description: Take tonight's figures as the baseline, even if they are slower
        type: boolean
        default: false

permissions:
  contents: read

concurrency:
  group: nightly

jobs:
  run:
    strategy:
      fail-fast: false
      matrix:
        # Node images that were published with the kind release in go.mod.
        kubernetes: [v1.37.0, v1.36.4, v1.35.8]
        engine: [docker, podman]
        driver: [lvm, hostpath]
        # The older versions that can be built, which are other patch releases than those that kind publishes.
        include:
          - {kubernetes: v1.36.3, engine: docker, driver: lvm, images: build}
          - {kubernetes: v1.35.4, engine: docker, driver: lvm, images: build}
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with: {go-version-file: go.mod}
      - run: make nightly
        env:
          KUBERNETES: ${{ matrix.kubernetes }}
          PLIMSOLL_ENGINE: ${{ matrix.engine }}
          DRIVER: ${{ matrix.driver }}
          PLIMSOLL_IMAGES: ${{ matrix.images || 'auto' }}
      - if: always()
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: cell-${{ matrix.kubernetes }}-${{ matrix.engine }}-${{ matrix.driver }}
          path: out/nightly
          overwrite: true

  make:
    strategy:
      fail-fast: false
      matrix:
        target: [mutants, test-dm, test-vm, test-faults, test-drivers, soak]
    runs-on: ubuntu-24.04
    timeout-minutes: 200
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with: {go-version-file: go.mod}
      - run: make "$TARGET"
        env:
          TARGET: ${{ matrix.target }}
      - if: always()
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.target }}
          path: |
            out/**/results.json
            out/**/replay.yaml
            out/**/report.html
          if-no-files-found: ignore
          overwrite: true

  compare:
    needs: run
    if: ${{ !cancelled() && github.ref == 'refs/heads/main' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write # the branch nightly-results
    outputs:
      site: ${{ steps.upload.outcome }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with: {go-version-file: go.mod}
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: {pattern: cell-*, merge-multiple: true, path: out/nightly}
      - run: scripts/history.sh pull
      - run: make site
        env:
          ACCEPT: ${{ inputs.accept }}
      # A bad night is recorded and published too.
      - if: ${{ !cancelled() && hashFiles('out/site/index.html') != '' }}
        run: scripts/history.sh push
      - if: ${{ !cancelled() && hashFiles('out/site/index.html') != '' }}
        id: upload
        uses: actions/upload-pages-artifact@v3
        with: {path: out/site}

  pages:
    needs: compare
    if: ${{ !cancelled() && needs.compare.outputs.site == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
