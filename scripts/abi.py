"""What a folder of public headers promises to compiled programs, as the C compiler sees it."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

STRUCT = re.compile(r"\b(?:struct|union) (vt_\w+)\s*\{")
ENUM = re.compile(r"\benum\s*(vt_\w+)?\s*\{([^}]*)\}")
FUNCTION = re.compile(r'visibility\("default"\)\)\)\s*([^;(]*?\b(vt_\w+)\s*\([^;]*;)')
CALLBACK = re.compile(r"\btypedef [^;{(]*\([^;{]*;")
CONSTANT = re.compile(r"^#define (VT_\w+) [(-]*\d", re.MULTILINE)


@dataclass
class Abi:
    functions: set[str]
    prototypes: str  # of functions and callbacks
    sizes: dict[str, int]  # of structs and enums
    members: dict[str, tuple[int, int]]  # "struct.member": offset and size
    values: dict[str, float]


def includes(folder: Path) -> str:
    return "".join(f"#include <vitrine/{header.name}>\n" for header in sorted(folder.glob("vitrine/*.h")))


def compile_c(folder: Path, source: str, *flags: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["cc", "-std=c11", f"-I{folder}", "-x", "c", "-", *flags], input=includes(folder) + source,
                          capture_output=True, text=True)


def output_of(result: subprocess.CompletedProcess[str]) -> str:
    if result.returncode:
        raise RuntimeError(result.stderr)
    return result.stdout


def member_names(text: str) -> list[str]:
    """`text` starts inside a struct's braces."""
    body = text[:text.index("}")]
    if "{" in body:
        raise RuntimeError(f"a nested struct needs a name of its own: {body}")
    body = re.sub(r"\(\s*\*\s*(\w+)\s*\)\s*\([^)]*\)", r" \1", re.sub(r"\[[^]]*\]", "", body))
    return re.findall(r"(\w+)\s*[,;]", body)


def read(folder: Path) -> Abi:
    text = output_of(compile_c(folder, "", "-E", "-P", "-dD"))
    constants = CONSTANT.findall(text)
    text = re.sub(r"^#.*", "", text, flags=re.MULTILINE)
    structs = {match[1]: member_names(text[match.end():]) for match in STRUCT.finditer(text)}
    types = [*structs, *(name for name, _ in ENUM.findall(text) if name)]
    constants += [name for _, body in ENUM.findall(text) for name in re.findall(r"(?:^|,)\s*(VT_\w+)", body)]
    lines = [f'printf("size {name} %zu\\n", sizeof({name}));' for name in types]
    lines += [f'printf("value {name} %.17g\\n", (double)({name}));' for name in constants]
    lines += [f'printf("member {name}.{member} %zu %zu\\n", offsetof({name}, {member}), sizeof((({name}*)0)->{member}));'
              for name, members in structs.items() for member in members]
    with tempfile.TemporaryDirectory() as scratch:
        source = "#include <stddef.h>\n#include <stdio.h>\nint main(void) {\n" + "\n".join(lines) + "}\n"
        output_of(compile_c(folder, source, "-o", f"{scratch}/probe"))
        rows = [row.split() for row in subprocess.check_output([f"{scratch}/probe"], text=True).splitlines()]
    functions = FUNCTION.findall(text)
    callbacks = [typedef for typedef in CALLBACK.findall(text) if "vt_" in typedef]
    return Abi({name for _, name in functions}, "\n".join(callbacks + [prototype for prototype, _ in functions]),
               {row[1]: int(row[2]) for row in rows if row[0] == "size"},
               {row[1]: (int(row[2]), int(row[3])) for row in rows if row[0] == "member"},
               {row[1]: float(row[2]) for row in rows if row[0] == "value"})


def breaks(kept_folder: Path, folder: Path, exported: set[str]) -> list[str]:
    """How the headers in `folder`, and a library that exports those names, fail a program built with the kept ones."""
    old, new = read(kept_folder), read(folder)
    faults = [f"{name} is gone" for name in sorted(old.functions - (new.functions & exported))]
    faults += [f"{name} was {value}, and is {new.values.get(name)}"
               for name, value in old.values.items() if new.values.get(name) != value]
    faults += [f"{name} had offset and size {place}, and has {new.members.get(name)}"
               for name, place in old.members.items() if new.members.get(name) != place]
    faults += [f"{name} cannot change its size" for name, size in old.sizes.items()
               if f"{name}.struct_size" not in old.members and new.sizes.get(name) != size]
    # An old program's padding may hold anything.
    faults += [f"{name} lies within the old struct" for name, (offset, _) in new.members.items()
               if name not in old.members and offset < old.sizes.get(name.partition(".")[0], 0)]
    return faults + re.findall(r"error: (.*)", compile_c(folder, old.prototypes, "-fsyntax-only").stderr)
