#!/bin/sh
# pack.sh VERSION MACHINE STAGE OUT: packs what `make install` put in STAGE. The same input gives the same bytes.
set -eu
version=$1 machine=$2 stage=$3 out=$4
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# add_notice NAME VARIABLE PATH...: the notice of a library that is linked in, from the first path that exists.
add_notice() {
    library=$1 variable=$2
    shift 2
    for notice; do
        [ -f "$notice" ] || continue
        { printf '\nThis binary includes %s:\n\n' "$library"; cat "$notice"; } >>"$stage/share/doc/whyload/copyright"
        return
    done
    echo "The copyright notice of $library is not where distributions put it; set $variable to its path." >&2
    exit 1
}

add_licences() {
    mkdir -p "$stage/share/doc/whyload"
    cat LICENSE >"$stage/share/doc/whyload/copyright"
    add_notice 'the musl C library' MUSL_COPYRIGHT "${MUSL_COPYRIGHT:-/usr/share/doc/musl/copyright}" \
        /usr/share/licenses/musl*/COPYRIGHT
    [ -z "${ZSTD:-}" ] || add_notice 'libzstd, under its BSD licence' ZSTD_COPYRIGHT \
        "${ZSTD_COPYRIGHT:-/usr/share/doc/libzstd-dev/copyright}" /usr/share/licenses/*zstd*/LICENSE
}

make_tarball() {
    name=whyload-$version-$machine-linux
    cp -R "$stage" "$work/$name"
    cp -R README.md docs "$work/$name/share/doc/whyload"
    tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mode=u+rw,go=u-w --mtime="@$SOURCE_DATE_EPOCH" \
        -cf "$work/$name.tar" "$name"
    gzip -9n <"$work/$name.tar" >"$out/$name.tar.gz"
}

make_deb() {
    case $machine in
    x86_64) architecture=amd64 ;;
    aarch64) architecture=arm64 ;;
    *) architecture=$machine ;;
    esac
    root=$work/deb
    mkdir -p "$root/DEBIAN"
    cp -R "$stage" "$root/usr"
    mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
    gzip -9n "$root/usr/share/man/man1/whyload.1"
    (cd "$root" && find usr -type f | LC_ALL=C sort | xargs md5sum >DEBIAN/md5sums)
    cat >"$root/DEBIAN/control" <<END
Package: whyload
Version: $version
Architecture: $architecture
Maintainer: ${MAINTAINER:-The whyload authors}
Installed-Size: $(($(find "$root/usr" -type f -exec cat {} + | wc -c) / 1024 + 1))
Section: devel
Priority: optional
Description: $(sed '2d; 3,$s/^/ /' packaging/description.txt)
END
    chmod -R go=u-w "$root"
    find "$root" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
    # Every dpkg reads xz; Ubuntu's would write zstd.
    dpkg-deb --root-owner-group -Zxz --build "$root" "$out/whyload_${version}_$architecture.deb" >/dev/null
}

mkdir -p "$out"
add_licences
make_tarball
make_deb
python3 -B packaging/whyload_build.py "$stage" "$machine" "$out"
