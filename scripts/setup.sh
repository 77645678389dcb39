#!/usr/bin/env bash
# Installs the packages of the given groups that are missing. Without apt, or with --check, it only names them.
#
#     scripts/setup.sh [--check] build|codecs|run|test|lint|python|cluster|package|fuzz...
set -euo pipefail

CXX=${CXX:-g++}
GLSLC=${GLSLC:-glslc}
CLANG=${CLANG:-clang++}
PYTHON=${PYTHON:-$(command -v /usr/bin/python3 || echo python3)}

# A need is looked for by what it provides, so one that did not come from a package counts too.
# groups     kind    what is looked for            Debian, Ubuntu          Fedora                   Arch
needs="
build        command ${CXX%% *}                    g++                     gcc-c++,libstdc++-static gcc
build        command make                          make                    make                     make
build        command $GLSLC                        glslc                   glslc                    shaderc
build        header  vulkan/vulkan.h               libvulkan-dev           vulkan-headers           vulkan-headers
build        header  GLFW/glfw3.h                  libglfw3-dev            glfw-devel               glfw
build        header  stb/stb_image.h               libstb-dev              stb-devel                stb
build        header  wyhash/wyhash.h               libwyhash-dev           wyhash-devel             wyhash
codecs       header  draco/compression/decode.h    libdraco-dev            draco-devel              draco
codecs       header  webp/decode.h                 libwebp-dev             libwebp-devel            libwebp
codecs       header  zstd.h                        libzstd-dev             libzstd-devel            zstd
codecs       header  libdeflate.h                  libdeflate-dev          libdeflate-devel         libdeflate
codecs       header  jpeglib.h                     libjpeg-dev             libjpeg-turbo-devel      libjpeg-turbo
run          vulkan  icd.d/lvp_icd                 mesa-vulkan-drivers     mesa-vulkan-drivers      vulkan-swrast
test         vulkan  explicit_layer.d/VkLayer_khr  vulkan-validationlayers vulkan-validation-layers vulkan-validation-layers
test,lint    header  gtest/gtest.h                 libgtest-dev            gtest-devel              gtest
test         header  simdjson.h                    libsimdjson-dev         simdjson-devel           simdjson
test         command Xvfb                          xvfb                    xorg-x11-server-Xvfb     xorg-server-xvfb
test         command xdotool                       xdotool                 xdotool                  xdotool
test         command exrmaketiled                  openexr                 openexr                  openexr
test         command convert                       imagemagick             ImageMagick              imagemagick
test         coder   exr                           libmagickcore-6.q16-6-extra ImageMagick          imagemagick
test,lint,python,cluster,package,fuzz command $PYTHON python3                 python3                  python
test,lint,python,package module numpy              python3-numpy           python3-numpy            python-numpy
test,lint,python,package module PIL                python3-pil             python3-pillow           python-pillow
lint         command clang-format                  clang-format            clang-tools-extra        clang
lint         command clang-tidy                    clang-tidy              clang-tools-extra        clang
lint         command mypy                          mypy                    python3-mypy             mypy
cluster      command slurmctld                     slurmctld               slurm-slurmctld          slurm-llnl
cluster      command slurmd                        slurmd                  slurm-slurmd             slurm-llnl
cluster      command sbatch                        slurm-client            slurm                    slurm-llnl
cluster      command munged                        munge                   munge                    munge
cluster      command parallel                      parallel                parallel                 parallel
package      command cc                            gcc                     gcc                      gcc
package      command git                           git                     git                      git
package      command ccache                        ccache                  ccache                   ccache
package      command cmake                         cmake                   cmake                    cmake
package      command pkg-config                    pkgconf                 pkgconf-pkg-config       pkgconf
package      command dpkg-shlibdeps                dpkg-dev                dpkg-dev                 dpkg
package      command man                           man-db                  man-db                   man-db
package      command desktop-file-validate         desktop-file-utils      desktop-file-utils       desktop-file-utils
package      command update-mime-database          shared-mime-info        shared-mime-info         shared-mime-info
package      command zsh                           zsh                     zsh                      zsh
package      command fish                          fish                    fish                     fish
fuzz         command ${CLANG##* }                  clang                   clang                    clang
fuzz         runtime fuzzer                        libclang-rt-dev         compiler-rt              compiler-rt
fuzz         command llvm-symbolizer               llvm                    llvm                     llvm
"

is_present() {
    case $1 in
    command) PATH=$PATH:/usr/sbin command -v "$2" ;;
    header) [[ -f /usr/include/$2 ]] || echo "#include <$2>" | $CXX ${CXXFLAGS:-} -E -x c++ - ;;
    vulkan) compgen -G "/usr/share/vulkan/$2*.json" || compgen -G "/usr/local/share/vulkan/$2*.json" ;;
    runtime) compgen -G "$($CLANG -print-resource-dir)/lib/*/libclang_rt.$2*.a" ;;
    coder) convert -list format | grep -i "^ *$2[ *]" ;;
    module) "$PYTHON" -c "import $2" ;;
    esac >/dev/null 2>&1
}

# Sets `missing` to the packages to install, and `required` when more than optional codecs are among them.
find_missing() {
    local groups kind what debian fedora arch group
    missing=() required=
    while read -r groups kind what debian fedora arch; do
        for group in "$@"; do
            [[ ,$groups, == *,$group,* ]] || continue
            if ! is_present "$kind" "$what"; then
                missing+=("${!distribution//,/ }")
                [[ $group == codecs ]] || required=1
            fi
            break
        done
    done <<<"$needs"
}

install_with_apt() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
    if ((EUID != 0)); then
        command -v sudo >/dev/null || return 1
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing with apt-get: ${missing[*]}"
    local install=("${apt[@]}" install -y --no-install-recommends "${missing[@]}")
    # A fresh system has no package lists, and old lists name versions that the mirrors have dropped.
    if apt-get install --simulate "${missing[@]}" >/dev/null 2>&1 && "${install[@]}"; then return 0; fi
    "${apt[@]}" update || true
    "${install[@]}"
}

check_only=
if [[ ${1:-} == --check ]]; then
    check_only=1
    shift
fi
for group in "${@:-}"; do
    if [[ ! $group =~ ^(build|codecs|run|test|lint|python|cluster|package|fuzz)$ ]]; then
        echo "usage: $0 [--check] build|codecs|run|test|lint|python|cluster|package|fuzz..." >&2
        exit 2
    fi
done

if command -v apt-get >/dev/null; then
    distribution=debian advice="As root, run: apt-get install"
elif command -v dnf >/dev/null; then
    distribution=fedora advice="As root, run: dnf install"
elif command -v pacman >/dev/null; then
    distribution=arch advice="From the repositories or the AUR, install:"
else
    distribution=debian advice="Install what Debian calls:"
fi

find_missing "$@"
((${#missing[@]})) || exit 0
if [[ ! $check_only ]] && command -v apt-get >/dev/null && install_with_apt; then
    find_missing "$@"
    ((${#missing[@]})) || exit 0
fi

if [[ $required ]]; then
    echo "Packages are missing. $advice ${missing[*]}" >&2
    exit 1
fi
echo "Optional codecs are missing and will be left out. $advice ${missing[*]}" >&2
