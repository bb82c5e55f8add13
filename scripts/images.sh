#!/usr/bin/env bash
# Build the container images with Docker or Podman, and convert them if Apptainer is installed.
# With --tag, only print their tag, which is a digest of containers/.
#
#   IMAGES       which ones: main, python2 or both (the default)
#   REGISTRY     also push them there
#   ENGINE       docker or podman, by default the first that answers
#   BASE         a Debian 12 image to start from
#   CA_BUNDLE    certificates for downloads behind a proxy
#   BUILD_FLAGS  further options of the build command
set -euo pipefail
cd "$(dirname "$0")/.."
export LC_ALL=C

tag=$(find containers -maxdepth 1 -type f ! -name '.*' | sort | xargs cat | sha256sum | cut -c1-12)
if [[ ${1:-} == --tag ]]; then
    echo "$tag"
    exit
fi
engine=${ENGINE:-$(docker info >/dev/null 2>&1 && echo docker || echo podman)}
converter=$(command -v apptainer || command -v singularity || true)
read -ra flags <<<"${BUILD_FLAGS:-}"
[[ -z ${BASE:-} ]] || flags+=(--build-arg "BASE=$BASE")
[[ -z ${CA_BUNDLE:-} ]] || flags+=(--secret "id=ca,src=$CA_BUNDLE")

convert() {
    local file=.tools/images/${1//[\/:]/-}.img
    [[ ! -e $file ]] || return 0
    mkdir -p .tools/images
    "$engine" save "$1" >"$file.tar"
    "$converter" --quiet build --force "$file.partial" "docker-archive:$file.tar"
    rm "$file.tar"
    mv "$file.partial" "$file"
}

for target in ${IMAGES:-main python2}; do
    image=epiclock-$target:$tag
    if ! "$engine" image inspect "localhost/$image" >/dev/null 2>&1; then
        "$engine" build "${flags[@]}" --file containers/Containerfile --target "$target" \
            --tag "localhost/$image" containers
    fi
    [[ -z $converter ]] || convert "localhost/$image"
    if [[ -n ${REGISTRY:-} ]]; then
        "$engine" tag "localhost/$image" "$REGISTRY/$image"
        "$engine" push "$REGISTRY/$image"
    fi
    echo "Ready: ${REGISTRY:-localhost}/$image"
done
