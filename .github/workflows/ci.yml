name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.command }} (${{ matrix.nextflow }} Nextflow)
    runs-on: ubuntu-24.04
    container: debian:12 # the linters' findings depend on their version
    strategy:
      fail-fast: false
      matrix:
        command: [lint, test, test sanitize, test non_unity strict]
        nextflow: [pinned]
        include:
          - { command: test workflow, nextflow: latest }
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates curl git
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2 # ./run installs GCC, CMake, Java and Python with it
        with:
          init-shell: none
      - if: matrix.nextflow == 'latest'
        run: |
          apt-get install -y default-jre-headless
          cd /usr/local/bin && curl -fsSL https://get.nextflow.io | bash
          echo NEXTFLOW=/usr/local/bin/nextflow >>"$GITHUB_ENV"
      - run: ./run ${{ matrix.command }}

  image:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ./run test image # also makes the packages
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: |
            build/imputiq-*.tar.gz
            build/imputiq_*.deb
            build/imputiq-image.tar

  publish:
    if: github.ref_type == 'tag'
    needs: [check, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Publish the packages
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        # The tarball's name holds the version, so a tag that differs from it fails here.
        run: gh release create "$GITHUB_REF_NAME" --generate-notes "imputiq-${GITHUB_REF_NAME#v}"-*.tar.gz imputiq_*.deb
      - name: Publish the image as IMAGE_REGISTRY/imputiq:VERSION
        if: vars.IMAGE_REGISTRY != ''
        env:
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
          USERNAME: ${{ vars.IMAGE_REGISTRY_USER || github.actor }}
          PASSWORD: ${{ secrets.IMAGE_REGISTRY_PASSWORD }}
        run: |
          printenv PASSWORD | skopeo login --username "$USERNAME" --password-stdin "${REGISTRY%%/*}"
          skopeo copy docker-archive:imputiq-image.tar "docker://$REGISTRY/imputiq:${GITHUB_REF_NAME#v}"
