#!/usr/bin/env bash
# Edits recipe/patches as git commits. Needs `setup --keep-build` to have run. See docs/toolchain.md.
#
#   patches.sh open DIR   makes DIR a repository of the patched sources, with a commit for each patch
#   patches.sh save DIR   writes its commits back; each one's subject is its file's name
#   patches.sh try DIR CRATE   builds only DIR's backend, aside, and prints a kernel crate's PTX with it
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
patches=$here/recipe/patches
work=${WARPLAB_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/warplab}/work
dir=${2:?usage: patches.sh open|save|try DIR [CRATE]}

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
try)
    toolchain() { cargo run -q --manifest-path "$here/Cargo.toml" -- "$@"; }
    aside=$(realpath "$dir")/.git/try host=x86_64-unknown-linux-gnu
    if [ ! -d "$aside" ]; then
        installed=$(toolchain status) && mkdir -p "$aside"/{home,patched}
        cp -a "$work/backend" "$aside" && cp -al "${installed#Installed in }" "$aside/home"
    fi
    cp -au "$dir"/{rustc_codegen_nvvm,cuda_builder} "$aside/patched"
    "$work/llvm7/bin/llvm-as" "$aside/patched/rustc_codegen_nvvm/libintrinsics.ll"
    # The same build as the `backend` stage of src/setup/stages.rs.
    (cd / && PATH=$work/rust163/bin:$PATH CARGO_HOME=$work/cargo CARGO_UNSTABLE_SPARSE_REGISTRY=true RUSTC_BOOTSTRAP=1 \
        CUDA_PATH=$work/cuda LLVM_CONFIG=$work/llvm7/bin/llvm-config CXXFLAGS=-w \
        CARGO_ENCODED_RUSTFLAGS=$(printf -- '-L%s\x1f' "$work"/rustc/target/{$host/,}release/deps)-Cprefer-dynamic \
        cargo build --release --locked --target $host --manifest-path "$aside/backend/Cargo.toml")
    cp --remove-destination "$aside/backend/target/$host/release/librustc_codegen_nvvm.so" "$aside"/home/toolchain-*/lib
    rm -rf "$aside"/home/builds-*/{nvvm,*/kernels}
    WARPLAB_HOME=$aside/home toolchain build "${3:?name a kernel crate}"
    ;;
*) echo "usage: patches.sh open|save|try DIR [CRATE]" >&2 && exit 2 ;;
esac
