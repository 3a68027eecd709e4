#!/bin/sh
# tidy.sh CACHE FILE FLAG... runs clang-tidy on the file, unless it has passed with the same text, headers and settings.
set -eu
passed=$1/tidy
file=$2
shift 2

text=$(clang -E -frewrite-includes -w "$@" "$file")
key=$({ ls -lL "$(command -v clang-tidy)" && cat .clang-tidy src/host/win32/.clang-tidy && printf '%s\n' "$@" "$text"; } | sha256sum | cut -c 1-40)
[ -e "$passed/$key" ] || clang-tidy --quiet "$file" -- "$@"
mkdir -p "$passed"
touch "$passed/$key"
