"""Writes docs/api.md from the public headers. With --check it only says whether that page is current.

Either way it fails for a function that has no comment above it and shares none. A function shares the comment of the
declarations directly above it, with no blank line between, or that of a commented struct or enum that it takes.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from gltf_writer import replace_file

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/api.md"
# Any other header follows these.
ORDER = ["vitrine.h", "inspect.h", "world.h", "mesh.h", "material.h", "canvas.h", "app.h", "window.h", "vulkan.h"]

SCAFFOLD = re.compile(r"^#ifdef __cplusplus\n.*\n#endif\n|^#(?:ifndef|define) VITRINE_\w*H\n|^#include .*\n|^#endif\n"
                      r"|^#define VT_API .*\n", re.MULTILINE)
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
# At the left margin: a comment, a blank line, a directive, or all up to the semicolon that ends a declaration.
PIECE = re.compile(r"/\*.*?\*/\n|\n|#(?:[^\n]*\\\n)*[^\n]*\n|typedef (?:struct|enum) \w+ \{.*?\} \w+;[^\n]*\n"
                   r"|[^;]*;[^\n]*\n", re.DOTALL)
FUNCTION = re.compile(r"VT_API [^(]*?(\w+)\(")
TYPE = re.compile(r"typedef (?:struct|enum) (\w+) \{")


@dataclass
class Block:
    """Declarations that stand together, and the comment above them."""
    comment: list[str]
    declarations: list[str]


def comment_lines(comment: str) -> list[str]:
    lines = comment.strip().removeprefix("/*").removesuffix("*/").rstrip().split("\n")
    return [lines[0].strip(), *(re.sub(r"^ \* ?", "", line) for line in lines[1:])]


def read_blocks(header: Path) -> list[Block]:
    blocks = [Block([], [])]
    for piece in PIECE.findall(SCAFFOLD.sub("", header.read_text())):
        if piece == "\n":
            blocks.append(Block([], []))
        elif piece.startswith("/*"):
            blocks.append(Block(comment_lines(piece), []))
        else:
            blocks[-1].declarations.append(piece)
    return [block for block in blocks if block.comment or block.declarations]


def prose(lines: list[str]) -> str:
    """An indented line stays code, which Markdown wants set apart by blank lines."""
    out: list[str] = []
    for line in lines:
        is_code = line.startswith("    ")
        if out and out[-1] and line and is_code != out[-1].startswith("    "):
            out.append("")
        out.append(line if is_code else re.sub(r"`[^`]*`|\b(?:vt|VT)_\w*|[*<$]", mark_up, line))
    return "\n".join(out).strip("\n")


def mark_up(match: re.Match[str]) -> str:
    text = match[0]
    return text if text.startswith("`") else f"\\{text}" if len(text) == 1 else f"`{text}`"


def code(declarations: list[str]) -> str:
    def unmark(declaration: str) -> str:
        if not declaration.startswith("VT_API "):
            return declaration
        return declaration.removeprefix("VT_API ").replace("\n" + " " * len("VT_API "), "\n")

    return "```c\n" + "".join(map(unmark, declarations)) + "```"


def render(block: Block) -> list[str]:
    comment, parts = block.comment, []
    if comment and comment[0].startswith("----"):
        parts.append("### " + prose([comment[0].strip("- ")]))
        comment = comment[1:]
    parts.append(prose(comment))
    return [part for part in [*parts, code(block.declarations) if block.declarations else ""] if part]


def functions_of(block: Block) -> list[str]:
    return [match[1] for declaration in block.declarations if (match := FUNCTION.match(declaration))]


def uncommented(blocks: list[Block]) -> list[str]:
    described = {match[1] for block in blocks for declaration in block.declarations
                 if (match := TYPE.match(declaration)) and (block.comment or COMMENT.search(declaration))}
    return [name for block in blocks if not block.comment
            and not any(described & set(re.findall(r"\w+", text)) or COMMENT.search(text)
                        for text in block.declarations)
            for name in functions_of(block)]


def page(headers: dict[str, list[Block]]) -> str:
    parts = ["# API reference",
             "Generated from `include/vitrine/` by `python3 scripts/make_api_reference.py`. Start with "
             "[the guide](library.md).",
             "\n".join(["| Header | Functions |", "| --- | --- |", *(
                 f"| [{name}](#{name.replace('.', '')}) | {sum(len(functions_of(block)) for block in blocks)} |"
                 for name, blocks in headers.items())])]
    for name, blocks in headers.items():
        parts += [f"## {name}", *(part for block in blocks for part in render(block))]
    return "\n\n".join(parts).replace("```\n\n```c\n", "\n") + "\n"


def main() -> int:
    if sys.argv[1:] not in ([], ["--check"]):
        print(__doc__, file=sys.stderr)
        return 2
    paths = sorted((ROOT / "include/vitrine").glob("*.h"),
                   key=lambda path: (ORDER.index(path.name) if path.name in ORDER else len(ORDER), path.name))
    headers = {path.name: read_blocks(path) for path in paths}
    faults = [f"include/vitrine/{name}: {function} has no comment and shares none"
              for name, blocks in headers.items() for function in uncommented(blocks)]
    for path in paths:
        found = {name for block in headers[path.name] for name in functions_of(block)}
        faults += [f"include/vitrine/{path.name}: cannot make out the declaration of {name}"
                   for name in re.findall("^" + FUNCTION.pattern, path.read_text(), re.MULTILINE) if name not in found]
    text = page(headers)
    if not sys.argv[1:]:
        replace_file(PAGE, text.encode())
    elif not PAGE.exists() or PAGE.read_text() != text:
        faults.append("docs/api.md is out of date: run python3 scripts/make_api_reference.py")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
