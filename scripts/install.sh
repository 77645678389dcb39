#!/usr/bin/env bash
# The work of `make install` and `make uninstall`, which give the folders in the environment. One list serves both.
set -euo pipefail
umask 022
action=$1
built=$BUILD/package
docs=$DATADIR/doc/vitrine

for folder in "$BINDIR" "$LIBDIR" "$INCLUDEDIR" "$DATADIR"; do
    if [[ $folder != /* ]]; then
        echo "PREFIX and the folders under it must be absolute paths, and $folder is not" >&2
        exit 2
    fi
done

# Arguments: mode, source, destination.
place() {
    if [[ $action == install ]]; then install -D -m "$1" "$2" "$DESTDIR$3"; else rm -f "$DESTDIR$3"; fi
}

link() {
    if [[ $action == install ]]; then ln -sfn "$1" "$DESTDIR$2"; else rm -f "$DESTDIR$2"; fi
}

# Fills in the template of the destination's name.
fill() {
    local text name
    text=$(<"packaging/${1##*/}.in")
    for name in VERSION SONAME BINDIR LIB_TO_INCLUDE SYSTEM_LIBS; do text=${text//@$name@/"${!name}"}; done
    place 644 /dev/stdin "$1" <<<"$text"
}

LIB_TO_INCLUDE=$(realpath -ms --relative-to="$LIBDIR" "$INCLUDEDIR")
SYSTEM_LIBS="-lstdc++ -lm -ldl -lpthread"

place 755 "$BUILD/vitrine" "$BINDIR/vitrine"
place 755 packaging/vitrine-thumbnailer "$BINDIR/vitrine-thumbnailer"

place 644 "$built/libvitrine.a" "$LIBDIR/libvitrine.a"
place 644 "$built/libvitrine.so" "$LIBDIR/libvitrine.so.$VERSION"
link "libvitrine.so.$VERSION" "$LIBDIR/$SONAME"
link "$SONAME" "$LIBDIR/libvitrine.so"
for file in include/vitrine/*.h; do place 644 "$file" "$INCLUDEDIR/${file#include/}"; done
for file in pkgconfig/vitrine{,-static}.pc cmake/vitrine/vitrine-config{,-version}.cmake; do fill "$LIBDIR/$file"; done

place 644 "$built/vitrine.1" "$DATADIR/man/man1/vitrine.1"
place 644 "$built/vitrine.bash" "$DATADIR/bash-completion/completions/vitrine"
place 644 "$built/_vitrine" "$DATADIR/zsh/site-functions/_vitrine"
place 644 "$built/vitrine.fish" "$DATADIR/fish/vendor_completions.d/vitrine.fish"
for file in README.md LICENSE docs/*.* examples/*.* examples/cluster/*; do place 644 "$file" "$docs/$file"; done

fill "$DATADIR/applications/vitrine.desktop"
fill "$DATADIR/thumbnailers/vitrine.thumbnailer"
place 644 packaging/vitrine.svg "$DATADIR/icons/hicolor/scalable/apps/vitrine.svg"
place 644 packaging/vitrine.xml "$DATADIR/mime/packages/vitrine.xml"

if [[ $action == uninstall ]]; then
    for folder in "$INCLUDEDIR/vitrine" "$LIBDIR/cmake/vitrine" "$docs"/{docs,examples/cluster,examples} "$docs"; do
        [[ ! -d $DESTDIR$folder ]] || rmdir --ignore-fail-on-non-empty "$DESTDIR$folder"
    done
fi

# A staged tree gets its indexes from the package manager.
[[ ! $DESTDIR ]] || exit 0
refresh() { if command -v "$1" >/dev/null && [[ -e ${*: -1} ]]; then "$@" || true; fi; }
XDG_DATA_DIRS=$DATADIR refresh update-mime-database "$DATADIR/mime"
refresh update-desktop-database "$DATADIR/applications"
[[ ! -f $DATADIR/icons/hicolor/icon-theme.cache ]] || refresh gtk-update-icon-cache -qtf "$DATADIR/icons/hicolor"
if ((EUID == 0)) && grep -qsxF "$LIBDIR" /etc/ld.so.conf /etc/ld.so.conf.d/*; then ldconfig; fi
