# A tag such as v0.1.0 publishes the single files, install.sh and the npm package, but only if they pass their tests on
# all four platforms. Publishing to npm needs the secret NPM_TOKEN.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./deno.json").version')"
      - run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - run: npx -y deno@2.9.6 task package
      - name: Gather the files that are the same for every platform
        run: |
          mkdir release
          cp dist/codemonkey-*.tgz release
          tar -xzOf dist/codemonkey-*.tgz package/dist/licenses.txt >release/licenses.txt
          if [ -f docs/config.schema.json ]; then cp docs/config.schema.json release; fi
          url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          sed "s|^release_url=\$|release_url=$url|" install.sh >release/install.sh
          grep -qxF "release_url=$url" release/install.sh
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: release
          if-no-files-found: error

  build:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      COMPILED: dist/codemonkey-${{ matrix.target }}
      PACKED: dist/codemonkey-packed-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - name: Build the packed file, and run the tests on it
        run: npx -y deno@2.9.6 task test && cp dist/codemonkey "$PACKED"
      - run: npx -y deno@2.9.6 task compile
      - name: Run the end-to-end tests on the executable
        run: CODEMONKEY_TESTED="$PWD/$COMPILED" npx -y deno@2.9.6 task test:built
      - uses: actions/download-artifact@v4
        with: { name: package, path: dist/release }
      - name: Install the npm package, and run a session with it
        run: |
          npm install -g ./dist/release/codemonkey-*.tgz
          codemonkey wait "$(codemonkey start shell -- echo hello)" --text hello
          codemonkey stop-daemon
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            ${{ env.COMPILED }}
            ${{ env.PACKED }}
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: sha256sum codemonkey-* install.sh >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  publish-npm:
    needs: publish
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: actions/download-artifact@v4
        with: { name: package }
      - name: Publish the package
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          case $GITHUB_REF_NAME in *-*) tag=next ;; *) tag=latest ;; esac
          npm publish ./codemonkey-*.tgz --access public --tag "$tag" --provenance="$IS_PUBLIC"
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
          IS_PUBLIC: ${{ !github.event.repository.private }}
