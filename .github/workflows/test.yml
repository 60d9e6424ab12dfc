name: Test

on:
  push:
    branches: ['**']
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container:
      image: debian:12
      # The sandbox needs user namespaces, and a /tmp that an overlay can be mounted on.
      options: --privileged --init --shm-size 2g --volume /tmp
    steps:
      - name: Install git, for the checkout
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git
          git config --system --add safe.directory "*"
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: .ci/run
      - name: Pack the office bundle
        run: |
          mkdir dist/office
          tar -czf dist/office/gomi-office.tar.gz -C dist/gomi-ide/code-oss/extensions/gomi webview
          cd dist/office
          sha256sum gomi-office.tar.gz > gomi-office.tar.gz.sha256
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: office-bundle
          path: dist/office
          if-no-files-found: error

  # vitest.config.ts names the tests that these systems can run.
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: npm test
