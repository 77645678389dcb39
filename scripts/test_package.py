"""Tests what `make install` and `make dist` deliver, in a temporary folder. Run it as `make test-package`."""

import base64
import importlib
import io
import json
import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

import numpy as np

import abi

Image = importlib.import_module("PIL.Image")  # by name, since only some versions have types
ROOT = Path(__file__).resolve().parent.parent
BUILD = sys.argv[1]
CXX = shlex.split(os.environ.get("CXX", "g++"))
STRICT = ["-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
ORANGE = (200, 100, 50)

scratch = tempfile.TemporaryDirectory(prefix="vitrine-package-")
WORK = Path(scratch.name)
DIST, DEB, CARD = WORK / "dist", WORK / "deb", WORK / "a {card}.gltf"
PREFIX = WORK / "moved"  # installed for another prefix, so that all who use it test that it can be moved
LIB, SHARE = PREFIX / "lib", PREFIX / "share"


def run(*command: str | Path, cwd: Path = WORK, quiet: bool = False, **environment: str) -> str:
    inherited = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MAKELEVEL")}
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, stdin=subprocess.DEVNULL,
                            env={**inherited, "VITRINE_CACHE_DIR": str(WORK / "cache"), **environment})
    if result.returncode or (quiet and result.stderr):
        raise AssertionError(f"{shlex.join(map(str, command))} gave {result.returncode}\n{result.stdout}{result.stderr}")
    return result.stdout


def make(*arguments: str) -> None:
    run("make", "-C", ROOT, f"BUILD={BUILD}", *arguments)


def write_card() -> None:
    """An unlit square from -1 to 1. Its colour is in a JPEG, so that drawing it takes a codec."""
    def uri(kind: str, data: bytes) -> str:
        return f"data:{kind};base64,{base64.b64encode(data).decode()}"

    jpeg = io.BytesIO()
    Image.new("RGB", (8, 8), ORANGE).save(jpeg, "JPEG", quality=100)
    vertices = struct.pack("<20f", -1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0, *[0.5] * 8)
    CARD.write_text(json.dumps({
        "asset": {"version": "2.0", "generator": "card"}, "extensionsUsed": ["KHR_materials_unlit"],
        "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
                       "extensions": {"KHR_materials_unlit": {}}}],
        "textures": [{"source": 0}], "images": [{"uri": uri("image/jpeg", jpeg.getvalue())}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3",
                       "min": [-1, -1, 0], "max": [1, 1, 0]},
                      {"bufferView": 1, "componentType": 5126, "count": 4, "type": "VEC2"}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 32}],
        "buffers": [{"byteLength": 80, "uri": uri("application/octet-stream", vertices)}]}))


def files_under(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()}


def defined_names(*arguments: str | Path) -> set[str]:
    rows = (line.split() for line in run("nm", "--defined-only", "--extern-only", *arguments).splitlines())
    return {row[2] for row in rows if len(row) == 3}


def setUpModule() -> None:
    write_card()
    make("dist", "install", f"DIST={DIST}", f"DESTDIR={WORK}/staged", "PREFIX=/opt/vitrine")
    (WORK / "staged/opt/vitrine").rename(PREFIX)
    run("dpkg-deb", "--raw-extract", next(DIST.glob("*.deb")), DEB)


class Programs(unittest.TestCase):
    def assert_draws(self, program: Path) -> None:
        run(program, "render", CARD, "-o", "card.png", "--size", "16x16", "--eye", "0,0,2", "--target", "0,0,0",
            "--ortho", "--fov", "90", "--tonemap", "linear")
        expected = np.zeros((16, 16, 4), int)
        expected[4:12, 4:12] = (*ORANGE, 255)
        np.testing.assert_allclose(np.array(Image.open(WORK / "card.png")), expected, atol=2)
        (WORK / "card.png").unlink()

    def test_deb(self) -> None:
        self.assert_draws(DEB / "usr/bin/vitrine")
        run("md5sum", "--check", "DEBIAN/md5sums", cwd=DEB)
        depends = run("dpkg-deb", "--field", next(DIST.glob("*.deb")), "Depends").strip()
        self.assertRegex(depends, r"libc6 \(>= .*libvulkan1")
        run("dpkg-checkbuilddeps", "-I", "-d", depends, "/dev/null")

    def test_binary_tarball_needs_only_the_c_library(self) -> None:
        run("tar", "-xf", next(DIST.glob("*-linux-*.tar.gz")))
        top = next(WORK.glob("vitrine-*-linux-*"))
        self.assertEqual(files_under(top), files_under(PREFIX) | {"share/doc/vitrine/copyright"})
        self.assert_draws(top / "bin/vitrine")
        for file in ("bin/vitrine", "lib/libvitrine.so"):
            for needed in re.findall(r"NEEDED +(\S+)", run("objdump", "-p", top / file)):
                self.assertRegex(needed, r"^(lib(c|m|dl|pthread)\.so|ld-linux)")

    def test_source_tarball_is_the_tracked_files(self) -> None:
        with tarfile.open(next(DIST.glob("vitrine-*[0-9].[0-9].tar.gz"))) as archive:
            names = {name.partition("/")[2] for name in archive.getnames()}
        self.assertEqual(names, set(run("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]))

    def test_clone(self) -> None:
        """It starts with no build folder. Where CXX goes through ccache, as in .ci/run, the C++ is not compiled again."""
        run("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), "clone")
        run("make", "BUILD=build", cwd=WORK / "clone")
        self.assertFalse((WORK / "clone/build/package").exists())
        self.assert_draws(WORK / "clone/build/vitrine")

    def test_uninstall_leaves_only_what_is_not_ours(self) -> None:
        staged = WORK / "with space"
        (staged / "usr/include/vitrine").mkdir(parents=True)
        (staged / "usr/include/vitrine/theirs.h").touch()
        make("install", f"DESTDIR={staged}", "PREFIX=/usr")
        self.assertEqual(files_under(staged / "usr"), files_under(PREFIX) | {"include/vitrine/theirs.h"})
        make("uninstall", f"DESTDIR={staged}", "PREFIX=/usr")
        self.assertEqual(files_under(staged), {"usr/include/vitrine/theirs.h"})


class Libraries(unittest.TestCase):
    def assert_runs(self, program: Path, is_shared: bool, lib: Path = LIB) -> None:
        self.assertEqual("libvitrine.so.0" in run("objdump", "-p", program), is_shared)
        self.assertEqual(run(program, CARD, LD_LIBRARY_PATH=str(lib) if is_shared else ""), "ok\n")

    def test_pkg_config(self) -> None:
        lib = next(DEB.glob("usr/lib/*/pkgconfig")).parent
        for package in ("vitrine", "vitrine-static"):
            flags = run("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_LIBDIR=f"{lib}/pkgconfig")
            run("cc", "-std=c99", *STRICT, *ROOT.glob("tests/package/*.c"), *shlex.split(flags), "-o", package)
            self.assert_runs(WORK / package, package == "vitrine", lib)

    def test_cmake(self) -> None:
        shutil.copytree(ROOT / "tests/package", WORK / "user")
        run("cmake", "-S", "user", "-B", "user/build", f"-DCMAKE_PREFIX_PATH={PREFIX}")
        run("cmake", "--build", "user/build")
        for name in ("shared", "static"):
            self.assert_runs(WORK / "user/build" / name, name == "shared")

    def test_exports_are_the_headers_functions(self) -> None:
        declared = abi.read(PREFIX / "include").functions
        self.assertIn("vt_render", declared)
        self.assertEqual(defined_names("--dynamic", LIB / "libvitrine.so"), declared)
        self.assertEqual(defined_names(LIB / "libvitrine.a"), declared)

    def test_each_header_compiles_alone(self) -> None:
        self.assertEqual(files_under(PREFIX / "include"), files_under(ROOT / "include"))
        for header in files_under(PREFIX / "include"):
            (WORK / "alone.c").write_text(f"#include <{header}>\n" * 2)
            for compiler in (["cc", "-std=c99"], [*CXX, "-x", "c++", "-std=c++11"]):
                run(*compiler, *STRICT, "-fsyntax-only", f"-I{PREFIX}/include", "alone.c")

    def test_kept_headers(self) -> None:
        copies = sorted(path.parent for path in ROOT.glob("tests/abi/*/vitrine"))
        self.assertTrue(copies)
        for kept in copies:
            with self.subTest(kept.name):
                self.assertEqual(abi.breaks(kept, PREFIX / "include", defined_names("-D", LIB / "libvitrine.so")), [])
                run("cc", "-std=c99", f"-I{kept}", ROOT / "tests/package/render.c", f"-L{LIB}", "-lvitrine", "-o", "old")
                self.assert_runs(WORK / "old", True)

    def test_abi_check_finds_each_kind_of_break(self) -> None:
        header = ('typedef enum vt_e { VT_A, VT_B } vt_e;\ntypedef struct vt_h { int id; } vt_h;\n'
                  'typedef struct vt_s { int struct_size; double a; char b[2]; } vt_s;\n'
                  '__attribute__((visibility("default"))) void vt_f(int x);\n')
        for old, new, fault in [("b[2];", "b[2]; double c;", ""), ("b[2];", "b[2]; char c;", "vt_s.c lies within"),
                                ("b[2]", "b[3]", "vt_s.b had"), ("double a", "float a", "vt_s.a had"),
                                ("VT_A,", "VT_A, VT_C,", "VT_B was"), ("id;", "id, more;", "vt_h cannot"),
                                ("vt_f", "vt_g", "vt_f is gone"), ("int x", "long x", "conflicting types")]:
            for name, text in (("before", header), ("after", header.replace(old, new))):
                (WORK / name / "vitrine").mkdir(parents=True, exist_ok=True)
                (WORK / name / "vitrine/a.h").write_text(text)
            faults = "\n".join(abi.breaks(WORK / "before", WORK / "after", {"vt_f"}))
            self.assertRegex(faults, fault or "^$")


class Desktop(unittest.TestCase):
    COMPLETIONS: dict[str, list[str]] = {
        "ren": ["render"], "render --turn": ["--turntable"], "info --turn": [],
        "render --tonemap a": ["aces", "agx"], "render --passes color,de": ["color,depth"],
        "--show metal": ["metallic"], "cache c": ["clear"], "info m": ["m.glb"], "diff m.p": ["m.png"]}

    def setUp(self) -> None:
        self.folder = WORK / "files"
        self.folder.mkdir(exist_ok=True)
        (self.folder / "m.glb").touch()
        (self.folder / "m.png").touch()

    def test_man_page_has_every_option(self) -> None:
        page = run("man", "--warnings=w", "-l", SHARE / "man/man1/vitrine.1", quiet=True, MANWIDTH="120", LC_ALL="C")
        for command in ("view", "render", "info", "bench", "diff"):
            for option in re.findall(r"--[a-z-]+", run(PREFIX / "bin/vitrine", command, "--help")):
                self.assertIn(option, page)

    def test_bash(self) -> None:
        script = ('source "$1"; shift; COMP_WORDS=(vitrine "$@"); COMP_CWORD=$#; '
                  'complete -p vitrine >/dev/null && _vitrine && echo "${COMPREPLY[@]}"')
        for line, expected in {**self.COMPLETIONS, "render --layout = h": ["hemisphere"]}.items():
            offered = run("bash", "-c", script, "-", SHARE / "bash-completion/completions/vitrine", *line.split(),
                          cwd=self.folder, quiet=True)
            self.assertEqual(offered.split(), expected, line)

    def test_fish(self) -> None:
        for line, expected in {**self.COMPLETIONS, "info m": ["m.glb", "m.png"]}.items():
            offered = run("fish", "--no-config", "-c", "source $argv[1]; complete -C $argv[2]",
                          SHARE / "fish/vendor_completions.d/vitrine.fish", f"vitrine {line}", cwd=self.folder,
                          quiet=True, HOME=str(WORK), XDG_CONFIG_HOME=str(WORK), XDG_DATA_HOME=str(WORK))
            self.assertEqual([row.split("\t")[0] for row in offered.splitlines()], expected, line)

    def test_zsh(self) -> None:
        lines = {line: found[0] if found else line.split()[-1] for line, found in self.COMPLETIONS.items()
                 if len(found) < 2}
        output = run("zsh", "-f", ROOT / "tests/package/complete.zsh", SHARE / "zsh/site-functions", *lines,
                     cwd=self.folder, quiet=True)
        self.assertEqual([row.split()[-1].rstrip(",") for row in output.splitlines()], list(lines.values()))

    def test_entry_icon_and_types(self) -> None:
        entry = SHARE / "applications/vitrine.desktop"
        self.assertEqual(run("desktop-file-validate", entry, quiet=True), "")
        self.assertIn("TryExec=/opt/vitrine/bin/vitrine\n", entry.read_text())
        self.assertTrue((SHARE / "icons/hicolor/scalable/apps/vitrine.svg").is_file())
        shutil.copytree(SHARE / "mime", WORK / "mime")
        run("update-mime-database", WORK / "mime", quiet=True, XDG_DATA_DIRS=str(WORK), PKGSYSTEM_ENABLE_FSYNC="0")
        self.assertLessEqual({"50:model/gltf+json:*.gltf", "50:model/gltf-binary:*.glb"},
                             set((WORK / "mime/globs2").read_text().splitlines()))

    def test_thumbnailer(self) -> None:
        """With an empty environment, a home that cannot exist, and an output named like no picture."""
        entry = (DEB / "usr/share/thumbnailers/vitrine.thumbnailer").read_text()
        program, *fields = shlex.split(re.findall(r"^Exec=(.*)", entry, re.MULTILINE)[0])
        output = WORK / "thumbnails/{name}-X4fa"
        output.parent.mkdir()

        def thumbnail(model: Path) -> None:
            values = {"%i": str(model), "%o": str(output), "%s": "48"}
            run("env", "-i", "HOME=/dev/null/home", f"{DEB}{program}", *(values[field] for field in fields))

        self.assertRaisesRegex(AssertionError, "gave 1", thumbnail, self.folder / "m.glb")
        self.assertEqual(files_under(output.parent), set())
        thumbnail(CARD)
        self.assertEqual(files_under(output.parent), {output.name})
        with Image.open(output) as picture:
            self.assertEqual((picture.format, picture.size), ("PNG", (48, 48)))
            pixels = np.array(picture)
        self.assertEqual((pixels[0, 0, 3], pixels[24, 24, 3]), (0, 255))
        self.assertTrue(pixels[24, 24, 0] > pixels[24, 24, 1] > pixels[24, 24, 2])


if __name__ == "__main__":
    with scratch:
        unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
