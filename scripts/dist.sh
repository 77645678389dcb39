#!/usr/bin/env bash
# The work of `make dist`: a source tarball, a binary tarball and a .deb, in the folder given.
set -euo pipefail
umask 022
mkdir -p "$1"
output=$(realpath "$1")
work=$(mktemp -d "$output/.work.XXXXXX")
trap 'rm -rf "$work"' EXIT
name=vitrine-$VERSION
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$([[ -e .git ]] && git log -1 --format=%ct || stat -c %Y Makefile)}

pack() {
    tar --owner=0 --group=0 --numeric-owner --sort=name --mode=go-w --mtime="@$SOURCE_DATE_EPOCH" \
        -czf "$work/$1" "${@:2}"
    deliver "$1"
}

deliver() {
    mv "$work/$1" "$output/$1"
    echo "wrote $output/$1"
}

list_sources() {
    if [[ -e .git ]]; then
        git ls-files -z
    else
        find . \( -path './build*' -o -samefile "$output" -o -name __pycache__ \) -prune -o -type f -printf '%P\0' | sort -z
    fi
}

# The binaries hold other people's code, whose licences ask that their notices go with it.
print_notices() {
    local file package
    cat LICENSE
    for file in $CODEC_LIBS /usr/include/stb/stb_image.h /usr/include/wyhash/wyhash.h; do
        if package=$(dpkg-query -S "$file" 2>/dev/null) && [[ -f /usr/share/doc/${package%%:*}/copyright ]]; then
            printf '\n\n==== Linked in: %s ====\n\n' "${package%%:*}"
            cat "/usr/share/doc/${package%%:*}/copyright"
        else
            echo "found no licence notice for $file: add it before passing the binaries on" >&2
        fi
    done
}

# Arguments: the staging folder, the prefix, and the libraries' folder under that.
stage() {
    DESTDIR=$1 BINDIR=$2/bin LIBDIR=$2/$3 INCLUDEDIR=$2/include DATADIR=$2/share scripts/install.sh install
    strip --strip-unneeded "$1$2/bin/vitrine" "$1$2/$3/libvitrine.so.$VERSION"
    strip --strip-debug --enable-deterministic-archives "$1$2/$3/libvitrine.a"
    cp "$work/copyright" "$1$2/share/doc/vitrine/copyright"
}

make_deb() {
    local root=$work/debian/vitrine lib text field
    lib=lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
    stage "$root" /usr "$lib"
    gzip -9n "$root/usr/share/man/man1/vitrine.1"
    mv "$root/usr/share/zsh/"{site-functions,vendor-completions}
    mkdir "$root/DEBIAN"
    touch "$work/debian/control"

    local ARCHITECTURE DEPENDS SIZE MAINTAINER=${MAINTAINER:-The Vitrine authors <vitrine@example.invalid>}
    ARCHITECTURE=$(dpkg --print-architecture)
    DEPENDS=$(cd "$work" && dpkg-shlibdeps -O "$root/usr/bin/vitrine" "$root/usr/$lib/libvitrine.so.$VERSION")
    DEPENDS=${DEPENDS#shlibs:Depends=}
    SIZE=$(du -sk --apparent-size "$root/usr" | cut -f1)
    text=$(<packaging/control.in)
    for field in VERSION ARCHITECTURE MAINTAINER SIZE DEPENDS; do text=${text//@$field@/"${!field}"}; done
    echo "$text" >"$root/DEBIAN/control"
    echo "libvitrine ${SONAME##*.} vitrine (>= $VERSION)" >"$root/DEBIAN/shlibs"
    echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
    (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

    dpkg-deb --root-owner-group -Zxz -z1 --build "$root" "$work/vitrine_${VERSION}_$ARCHITECTURE.deb" >/dev/null
    deliver "vitrine_${VERSION}_$ARCHITECTURE.deb"
}

list_sources >"$work/sources"
pack "$name.tar.gz" --transform="s|^|$name/|S" --null -T "$work/sources"

print_notices >"$work/copyright"
binary=$name-linux-$(uname -m)
stage "$work/tarball" /usr/local lib
mv "$work/tarball/usr/local" "$work/$binary"
pack "$binary.tar.gz" -C "$work" "$binary"

if command -v dpkg-shlibdeps >/dev/null; then make_deb; else echo "no .deb was made: it needs dpkg-dev" >&2; fi
