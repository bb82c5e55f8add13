#!/usr/bin/env bash
# Build the fixtures, and run the nf-test files or folders given, or else all.
set -euo pipefail
cd "$(dirname "$0")/../.."
if [[ -e .tools/env.sh ]]; then source .tools/env.sh; fi

if ! command -v nf-test >/dev/null; then
    echo 'nf-test is not installed, so its tests were skipped.'
    exit
fi

# nf-test can select by tag, but not leave out.
files=$(find "${@:-tests/nf}" -name '*.nf.test')
if ! command -v bs_seeker2-align.py >/dev/null; then
    echo 'BS_Seeker2 is not installed, so the tests tagged bsseeker2 were skipped.'
    files=$(xargs -r grep -L "tag 'bsseeker2'" <<<"$files" || true)
fi
[[ $files ]] || exit 0

tests/nf/fixtures.sh
NXF_OFFLINE=true NXF_DISABLE_CHECK_LATEST=true xargs nf-test test --ci <<<"$files"
