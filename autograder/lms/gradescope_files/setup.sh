#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022
root="${AUTOGRADER_ROOT:-/autograder}"
chmod go= "$root/source"

# The Python that the course was released with, since the pinned libraries may need it.
name="python$(cat "$root/source/python-version")"
if ! "/usr/bin/$name" -c "import ensurepip" 2>/dev/null; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    if [ ! -x "/usr/bin/$name" ] && grep -qx "ID=ubuntu" /etc/os-release; then
        # Ubuntu itself keeps only one Python up to date.
        apt-get install -y software-properties-common gnupg
        add-apt-repository -y ppa:deadsnakes/ppa || echo "Trying Ubuntu's own $name instead."
    fi
    apt-get install -y "$name" "$name-venv" libseccomp2
fi

# Students' code may read this folder and no other. It holds no content.
mkdir -p "$root/public"
cp -r "$root/source/autograder" "$root/public/"
"/usr/bin/$name" -m venv "$root/public/venv"
"$root/public/venv/bin/python" -m pip install --no-cache-dir -r "$root/source/requirements.txt"
"$root/public/venv/bin/python" -m compileall -q "$root/public/autograder"
chmod -R a+rX,go-w "$root/public"

# Grade the solutions, so that a broken set-up fails now and not on a student's work.
bash "$root/source/run_autograder" --self-test
