#!/bin/sh
# Build the site in _docs/. Needs Quarto and, the first time, npm.
set -eu
cd "$(dirname "$0")/.."
# Without Quarto, nbdev-docs would download it and install it with sudo.
command -v quarto >/dev/null || {
    echo "Install Quarto first: see nbs/guide/contributing.ipynb." >&2
    exit 1
}
if [ ! -d nbs/katex ]; then # served with the site, so that nothing loads from outside
    tmp=$(mktemp -d)
    tar -xzf "$tmp/$(npm pack --silent --pack-destination "$tmp" katex@0.16.22)" -C "$tmp"
    mkdir -p nbs/katex/fonts
    cp "$tmp"/package/LICENSE "$tmp"/package/dist/katex.min.* nbs/katex/
    cp "$tmp"/package/dist/fonts/*.woff2 nbs/katex/fonts/
    rm -r "$tmp"
fi
python tools/sidebar.py >nbs/sidebar.yml
rm -rf _proc # its cache misses changes in other notebooks
PYTHONPATH=$PWD nbdev-docs --n-workers 0
