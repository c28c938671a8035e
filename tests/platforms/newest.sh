#!/usr/bin/env bash
# Run pytest with these arguments on the newest Python, with its NumPy and SciPy. It needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."
. tests/platforms/environment.sh newest pyproject.toml constraints.txt tests/platforms/newest.sh

python=$home/python/bin/python
if [ ! -e "$home/ready" ]; then
  micromamba create --quiet --yes --prefix "$home/python" --channel conda-forge python=3.15
  uv pip install --quiet --python "$python" --constraint constraints.txt --editable '.[dev]'
  touch "$home/ready"
fi
"$python" -m pytest "$@"
