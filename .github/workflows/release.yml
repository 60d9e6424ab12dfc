name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:
    inputs:
      fork:
        description: Also build the Code - OSS source fork for Windows
        type: boolean
        default: false
      publish:
        description: Publish a prerelease if everything passes
        type: boolean
        default: true

permissions:
  contents: read

concurrency: release

env:
  GOMI_RELEASE_FEED: ${{ github.api_url }}/repos/${{ github.repository }}/releases
  GOMI_RELEASE_PUBLIC_KEY: ${{ vars.GOMI_RELEASE_PUBLIC_KEY }}

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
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
      - name: Install what the tests of the packages need
        run: >-
          apt-get install -y -qq --no-install-recommends binutils bubblewrap chromium desktop-file-utils
          fonts-dejavu-core openbox openssh-client openssh-server xdg-utils xdotool xvfb xz-utils
      - run: npm run verify:release
      - name: Build the .deb and the tarball, install them, and run the demo from each
        run: npm run test:packages
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: release-packages
          path: dist/release/gomi-ide*
          if-no-files-found: error

  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - run: npm run verify:release
      - name: Build the installer, signed if the secrets are set
        run: npm run desktop:build
        env:
          CSC_LINK: ${{ runner.os == 'macOS' && secrets.MAC_CERTIFICATE || '' }}
          CSC_KEY_PASSWORD: ${{ runner.os == 'macOS' && secrets.MAC_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ runner.os == 'macOS' && secrets.APPLE_ID || '' }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_APP_SPECIFIC_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ runner.os == 'macOS' && secrets.APPLE_TEAM_ID || '' }}
          WIN_CSC_LINK: ${{ runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE || '' }}
          WIN_CSC_KEY_PASSWORD: ${{ runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
      - name: Start the AppImage, and run the demo
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap libfuse2t64 xvfb
          # Ubuntu withholds the user namespaces that Chromium's sandbox and Gomi's are made of.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          app=$(realpath dist/release/*.AppImage)
          (cd "$RUNNER_TEMP" && "$app" --appimage-extract > /dev/null)
          xvfb-run -a node scripts/run.mjs smoke "$app" "$RUNNER_TEMP/squashfs-root/resources/gomi-ide"
      - name: Install from the dmg, and run the demo
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/release/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/dmg"
          app='/Applications/Gomi IDE.app'
          ditto "$RUNNER_TEMP/dmg/Gomi IDE.app" "$app"
          codesign --verify --deep --strict "$app"
          node scripts/run.mjs smoke "$app/Contents/MacOS/Gomi IDE" "$app/Contents/Resources/gomi-ide"
      - name: Run the installer, and the demo
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $app = "$env:RUNNER_TEMP\Gomi IDE"
          Start-Process -Wait (Get-Item dist/release/*-setup.exe).FullName -ArgumentList '/S', "/D=$app"
          node scripts/run.mjs smoke "$app\Gomi IDE.exe" "$app\resources\gomi-ide"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: release-${{ matrix.os }}
          path: dist/release/gomi-ide*
          if-no-files-found: error

  fork:
    if: inputs.fork
    runs-on: windows-2022
    timeout-minutes: 240
    defaults:
      run:
        shell: pwsh
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - name: Put signtool, which upstream's build calls, on the PATH
        run: |
          $tools = Get-Item "${env:ProgramFiles(x86)}\Windows Kits\10\bin\*\x64\signtool.exe"
          $tools[-1].DirectoryName >> $env:GITHUB_PATH
      - run: npm run verify:release
      - name: Build the fork and its installer
        shell: bash
        run: npm run fork:build -- "$RUNNER_TEMP/vscode" --minified --setup user
        env:
          # Upstream's build downloads from GitHub, which limits requests that have no token.
          GITHUB_TOKEN: ${{ github.token }}
      - name: Sign the installer if the secrets are set
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          if (-not $env:CERTIFICATE) { exit 0 }
          $file = "$env:RUNNER_TEMP\certificate.pfx"
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $installer = (Get-Item dist/release/*-setup.exe).FullName
          signtool sign /f $file /p $env:PASSWORD /fd sha256 /tr http://timestamp.digicert.com /td sha256 $installer
          Remove-Item $file
      - name: Run the installer, and the demo
        run: |
          $app = "$env:RUNNER_TEMP\GomiFork"
          $options = '/VERYSILENT', '/SUPPRESSMSGBOXES', '/MERGETASKS=!runcode', "/DIR=$app"
          Start-Process -Wait (Get-Item dist/release/*-setup.exe).FullName -ArgumentList $options
          node scripts/run.mjs smoke "$app\Gomi.exe" "$app\resources" --disable-workspace-trust
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: release-fork
          path: dist/release/gomi-ide*
          if-no-files-found: error

  publish:
    needs: [test, packages, desktop, fork]
    # A job that needs a skipped one is skipped too, unless its condition names a status.
    if: >-
      !cancelled() && (github.event_name == 'push' || inputs.publish)
      && needs.test.result == 'success' && needs.packages.result == 'success' && needs.desktop.result == 'success'
      && (needs.fork.result == 'success' || !inputs.fork)
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: release-*
          merge-multiple: true
          path: dist/release
      - name: Write the checksums, signed if the secret is set
        run: node scripts/run.mjs seal-release
        env:
          GOMI_RELEASE_PRIVATE_KEY: ${{ secrets.GOMI_RELEASE_PRIVATE_KEY }}
      - uses: actions/attest-build-provenance@977bb373ede98d70efdf65b84cb5f73e068dcc2a # v3
        with:
          subject-checksums: dist/release/SHA256SUMS
      - name: Publish the prerelease
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          version=$(node -p "require('./package.json').version")
          if tagged=$(gh api "repos/$GITHUB_REPOSITORY/commits/tags/v$version" --jq .sha) && [ "$tagged" != "$GITHUB_SHA" ]; then
            echo "The tag v$version is at another commit. Raise the version in package.json."
            exit 1
          fi
          awk -v version="$version" '/^## / { wanted = $2 == version; next } wanted' CHANGELOG.md > "$RUNNER_TEMP/notes.md"
          gh release create "v$version" dist/release/* --prerelease --target "$GITHUB_SHA" \
            --title "Gomi IDE $version" --notes-file "$RUNNER_TEMP/notes.md"
