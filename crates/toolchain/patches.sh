#!/usr/bin/env bash
# Edits recipe/patches as git commits. Needs `setup --keep-build` to have run. See docs/toolchain.md.
#
#   patches.sh open DIR   makes DIR a repository of the patched sources, with a commit for each patch
#   patches.sh save DIR   writes its commits back; each one's subject is its file's name
set -euo pipefail
patches=$(cd "$(dirname "$0")" && pwd)/recipe/patches
work=${WARPLAB_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/warplab}/work
dir=${2:?usage: patches.sh open|save DIR}

case $1 in
open)
    mkdir "$dir" && cp -R "$work/pristine/." "$dir" && cd "$dir"
    git init -q && git add -A && git commit -q -m releases
    for patch in "$patches"/*.patch; do
        patch -s --no-backup-if-mismatch -p1 <"$patch" && git add -A
        { basename "$patch" .patch && echo && sed '/^--- /,$d' "$patch"; } | git commit -q -F -
    done
    ;;
save)
    cd "$dir"
    [ -z "$(git status --porcelain)" ] || { echo "commit the changes in $dir first" >&2 && exit 1; }
    commits=$(git rev-list --reverse --min-parents=1 HEAD)
    rm "$patches"/*.patch
    for commit in $commits; do
        {
            git log -1 --format=%b "$commit"
            git diff-tree -p -U2 "$commit^" "$commit" | grep -avE '^(diff --git|index|new file mode|deleted file mode) '
        } >"$patches/$(git log -1 --format=%s "$commit").patch"
    done
    ;;
*) echo "usage: patches.sh open|save DIR" >&2 && exit 2 ;;
esac
