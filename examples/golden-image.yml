---
# A GitHub Actions workflow. Copy it to .github/workflows/ in your own clone; docs/golden-images.md has the rest.
name: Golden image

"on":
  workflow_dispatch:
  push:
    branches: [main]

permissions:
  contents: read

concurrency: golden-image

jobs:
  image:
    # NVIDIA's images need about 40 GB of free disk, which is more than GitHub promises on its standard runners.
    runs-on: ${{ vars.IMAGE_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 360
    steps:
      - uses: actions/checkout@v4

      - name: Install the tools
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap e2fsprogs gdisk qemu-user-static xz-utils
          make setup

      - name: Restore finished builds
        uses: actions/cache/restore@v4
        with:
          path: store
          key: jetforge-store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: jetforge-store-

      - name: Download the base
        env:
          URL: ${{ vars.IMAGE_BASE_URL }}
          SHA256: ${{ vars.IMAGE_BASE_SHA256 }}
        run: |
          curl --fail --location --retry 3 --output base "$URL"
          echo "$SHA256  base" | sha256sum --check

      - name: Make the image
        env:
          KEYS: ${{ vars.IMAGE_SSH_KEYS }}
          HASH: ${{ secrets.IMAGE_PASSWORD_HASH }}
        run: |
          umask 077
          jq --null-input '{image_ssh_keys: env.KEYS, image_password_hash: env.HASH}' > "$RUNNER_TEMP/login.json"
          sudo .venv/bin/ansible-playbook playbooks/golden_image.yml -e "@$RUNNER_TEMP/login.json" \
            -e image_base=base -e image_output=out/golden.img.xz -e "jetson_store='$PWD/store'"

      - name: Hand root's files to the runner
        if: always()
        run: mkdir -p store out && sudo chown --recursive "$(id -u):$(id -g)" store out

      # After a failure too, so that the next run builds only what is left.
      - name: Keep finished builds
        if: always()
        uses: actions/cache/save@v4
        with:
          path: store
          key: jetforge-store-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v4
        with:
          name: golden-image
          path: out/
          compression-level: 0
