"""Checks what each folder of src/ may include and use. An argument names another project root."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder includes only itself and those before it.
LAYERS = ["base", "os", "jobs", "formats", "asset", "scene", "gpu", "render", "api", "app"]
HIDDEN_FROM_APP = {"asset", "scene", "gpu", "render", "api"}
CONTAINER_HEADERS = {
    "array", "bitset", "deque", "forward_list", "list", "map", "queue", "set", "span", "sstream", "stack", "string",
    "string_view", "unordered_map", "unordered_set", "valarray", "vector",
}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)[>"]')
COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.DOTALL)
VULKAN_NAME = re.compile(r"\b(?:Vk[A-Z]|vk[A-Z]|VK_|PFN_vk)\w*")
CONTAINER_NAME = re.compile(r"\bstd::(?:" + "|".join(sorted(CONTAINER_HEADERS)) + r")\b")


def sees_vulkan(layer: str) -> bool:
    return LAYERS.index(layer) >= LAYERS.index("gpu")


def include_fault(layer: str, bracket: str, header: str) -> str:
    folder = header.partition("/")[0]
    if ".." in header.split("/"):
        return f"{header} should be named from src/"
    if folder in LAYERS and LAYERS.index(folder) > LAYERS.index(layer):
        return f"{layer} comes before {folder} and may not include {header}"
    if layer == "app" and folder in HIDDEN_FROM_APP:
        return f"app renders through the public API and may not include {header}"
    if folder == "vulkan" and not sees_vulkan(layer):
        return f"{layer} comes before gpu and may not include {header}"
    if bracket == "<" and header in CONTAINER_HEADERS:
        return f"<{header}> is an STL container"
    return ""


def code_fault(layer: str, code: str) -> str:
    if not sees_vulkan(layer) and (name := VULKAN_NAME.search(code)):
        return f"{layer} comes before gpu and may not use {name[0]}"
    if name := CONTAINER_NAME.search(code):
        return f"{name[0]} is an STL container"
    return ""


def file_faults(layer: str, text: str) -> Iterator[tuple[int, str]]:
    if layer not in LAYERS:
        yield 1, f"{layer} is not a layer; give it a place in check_layers.py"
        return
    code = COMMENT_OR_LITERAL.sub(lambda match: "\n" * match[0].count("\n"), text)
    for number, (line, code_line) in enumerate(zip(text.split("\n"), code.split("\n")), 1):
        include = INCLUDE.match(line)
        if fault := include_fault(layer, include[1], include[2]) if include else code_fault(layer, code_line):
            yield number, fault


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    faults = [f"{path.relative_to(root)}:{number}: {fault}"
              for path in sorted((root / "src").rglob("*")) if path.suffix in (".h", ".cpp", ".inc")
              for number, fault in file_faults(path.relative_to(root).parts[1], path.read_text())]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
