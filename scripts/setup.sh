#!/usr/bin/env bash
# Install what is missing into .tools/. With --tests, also the programs that tests compare against.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
tools=$root/.tools
uv=$tools/bootstrap/bin/uv
source scripts/versions.sh

# Each line is a Debian package and a command that succeeds once it is there.
system_packages() {
    cat <<'PACKAGES'
build-essential command -v g++
zlib1g-dev test -e /usr/include/zlib.h
ca-certificates test -d /etc/ssl/certs
procps command -v ps
python3-venv python3 -c 'import ensurepip'
maven command -v mvn
bowtie2 command -v bowtie2
samtools command -v samtools
bedtools command -v bedtools
PACKAGES
    echo "$(java_package) java -version 2>&1 | grep -E 'version \"(1[7-9]|2[0-4])'"
    if [[ ${1:-} == --tests ]]; then
        cat <<'PACKAGES'
bcftools command -v bcftools
r-cran-glmnet Rscript -e 'stopifnot(nzchar(system.file(package = "glmnet")))'
time test -x /usr/bin/time
PACKAGES
        # Ubuntu's chromium is a snap, which cannot be installed unattended.
        if grep -qx ID=debian /etc/os-release; then echo 'chromium command -v chromium'; fi
    fi
}

java_package() {
    if grep -qE '^VERSION_ID="(1[3-9]|2[4-9]\.[0-9]+)"' /etc/os-release; then
        echo openjdk-21-jre-headless
    else
        echo openjdk-17-jre-headless
    fi
}

install_system_packages() {
    local missing=() package probe as_root=()
    while read -r package probe; do
        bash -c "$probe" </dev/null >/dev/null 2>&1 || missing+=("$package")
    done < <(system_packages "$@")
    ((${#missing[@]})) || return 0
    echo "Installing system packages: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# step NAME PINS: run install_NAME unless it last finished here with the same pins.
step() {
    local stamp=$tools/stamps/$1 pins
    pins=$(cksum <<<"$root $2")
    [[ -e $stamp && $(<"$stamp") == "$pins" ]] && return
    echo "Installing $1"
    "install_$1"
    echo "$pins" >"$stamp"
}

conda_environment() {
    rm -rf "$1"
    "$tools/bootstrap/bin/python" scripts/conda_env.py "$@"
}

install_bootstrap() {
    python3 -m venv --clear "$tools/bootstrap"
    "$tools/bootstrap/bin/pip" install --quiet "uv==$UV" "py-rattler==$RATTLER"
}

install_python() {
    conda_environment "$tools/python" "python=$PYTHON"
    "$uv" pip install --quiet --compile-bytecode --python "$tools/python/bin/python" \
        -r containers/requirements.txt -r scripts/requirements-dev.txt --editable .
}

install_g2gtools() {
    conda_environment "$tools/python2" "python=$PYTHON2" pip
    containers/install-g2gtools.sh "$tools/python2/bin/python"
    ln -sf ../python2/bin/g2gtools "$tools/bin/g2gtools"
}

install_nextflow() {
    rm -rf "$tools/nextflow"
    mvn --quiet --batch-mode --file scripts/nextflow-pom.xml -DoutputDirectory="$tools/nextflow" \
        org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies
    install scripts/nextflow "$tools/bin/nextflow"
}

install_rust_programs() {
    local search_path=$PATH found
    found=$(cargo --version 2>/dev/null | cut -d' ' -f2 || true)
    if ! printf '%s\n' "$OLDEST_RUST" "$found" | sort --check=quiet --version-sort; then
        conda_environment "$tools/rust" "rust=$RUST"
        search_path=$tools/rust/bin:$PATH
    fi
    echo "Compiling Bismark and Trim Galore, which takes a few minutes"
    PATH=$search_path cargo install --quiet --locked --root "$tools" \
        "bismark@$BISMARK" "trim-galore@$TRIM_GALORE"
    rm -rf "$tools/rust"
}

install_system_packages "$@"
mkdir -p "$tools/bin" "$tools/stamps"
step bootstrap "$UV $RATTLER"
step python "$PYTHON $(cat containers/requirements.txt scripts/requirements-dev.txt)"
step g2gtools "$PYTHON2 $(cat containers/requirements-python2.txt containers/install-g2gtools.sh)"
step nextflow "$(cat scripts/nextflow scripts/nextflow-pom.xml)"
step rust_programs "$BISMARK $TRIM_GALORE"
printf 'export PATH=%q:%q:"$PATH"\n' "$tools/bin" "$tools/python/bin" >"$tools/env.sh"
echo "Set up. Run '. .tools/env.sh' to put nextflow and epiclock on PATH."
