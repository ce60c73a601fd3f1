name: CI

on:
  push:
    branches: ["**"]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    container:
      image: rust:1.95-bookworm
      # The tests run Trellis's image under bubblewrap, which makes namespaces and mounts.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  publish:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # Its glibc goes into the image, and is the oldest that the archive's binaries run on.
    container: rust:1.95-bookworm
    permissions:
      contents: write
      packages: write
    env:
      REPOSITORY_URL: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Install the clients, and the fixes to what goes into the image
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends gh skopeo ca-certificates libc6 libgcc-s1
      - name: Name the release
        run: |
          version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
          if [[ "$GITHUB_REF_NAME" != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has $version"
            exit 1
          fi
          {
            echo "VERSION=$version"
            echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}"
            echo "SOURCE_DATE_EPOCH=$(git -c safe.directory="$PWD" log -1 --format=%ct)"
          } >>"$GITHUB_ENV"
      - run: make image dist
      - name: Publish the image, the chart and the files
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          skopeo login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$GH_TOKEN"
          skopeo copy "oci-archive:dist/trellis-$VERSION.oci.tar" "docker://$IMAGE:$VERSION"
          .tools/bin/helm registry login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$GH_TOKEN"
          .tools/bin/helm push "dist/trellis-$VERSION.tgz" "oci://$IMAGE/charts"
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes dist/*
