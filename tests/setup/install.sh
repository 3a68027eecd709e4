#!/bin/sh
# Installs what the tests and the linters need: Debian packages if we are root, Python tools and real loaders in CACHE.
# What cannot be installed is left out, and the tests that need it say so.
set -eu
cache=$1
here=$(dirname "$0")

missing=
if command -v dpkg-query >/dev/null; then
    for package in $(grep -v '^#' "$here/packages.txt"); do
        dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null | grep -qx installed || missing="$missing $package"
    done
fi
if [ -n "$missing" ] && [ "$(id -u)" = 0 ]; then
    apt-get update -qq || echo 'Some package lists could not be updated; trying with those that are here.'
    # shellcheck disable=SC2086
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing >/dev/null
elif [ -n "$missing" ]; then
    echo "Some tests will be skipped. To run them: sudo apt-get install$missing"
fi

sh "$here/install_python.sh" "$cache"

for step in fetch_loaders fetch_servers fetch_musl fetch_nvcc fetch_wheels fetch_pythons fetch_slurm fetch_rocm fetch_wine; do
    WHYLOAD_CACHE=$cache PYTHONPATH=$here/.. "$cache/venv/bin/python" -m setup.$step
done

# What has not been read for a month belongs to old code or to an old compiler.
for folder in fixtures tidy; do
    [ ! -d "$cache/$folder" ] || find "$cache/$folder" -type f -atime +30 -delete
done
