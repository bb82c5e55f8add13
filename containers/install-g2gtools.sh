#!/usr/bin/env bash
# install-g2gtools.sh PYTHON2: install g2gtools into that interpreter.
set -euo pipefail
pins=$(dirname "$0")/requirements-python2.txt
pip_install() {
    "$python" -m pip install --quiet --no-python-version-warning --constraint "$pins" "$@"
}
python=$1
# bx-python's wheel does not import on this Python, and its source needs a Cython older than 3.
pip_install Cython==0.29.37 numpy six
pip_install --no-binary bx-python --no-build-isolation bx-python
pip_install --requirement "$pins"
