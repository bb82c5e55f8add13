#!/usr/bin/env bash
# Build the main image for the container tests, on a base made from Debian's own packages, so that
# no image registry is needed. That takes root; anyone else builds it with `make images`.
set -euo pipefail
cd "$(dirname "$0")/../.."
if ((EUID != 0)); then
    echo "Not root, so the container tests run only if \`make images IMAGES=main\` was run."
    exit
fi

export BASE=localhost/debian12-base ENGINE=podman IMAGES=main
export CA_BUNDLE=/etc/ssl/certs/ca-certificates.crt
# What a virtual machine without cgroup control needs.
export BUILD_FLAGS="--quiet --layers --runtime runc --isolation chroot --ulimit nofile=1024:1024 --ulimit nproc=4096:4096"
if ! podman image exists "$BASE"; then
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    chmod 755 "$folder"
    debootstrap --variant=minbase bookworm "$folder" >/dev/null
    tar -C "$folder" -c . | podman import --quiet - "$BASE"
fi
scripts/images.sh
