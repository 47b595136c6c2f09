"""Turns the manual's C++ blocks into translation units whose errors point at the pages."""

import collections
import re

from pages import ROOT

BACKENDS = ("opencl", "level_zero", "hip")

# Any other language, or none, is an error, so that no C++ escapes under another name.
OTHER_LANGUAGES = ("sh", "text", "cmake", "meson", "ini", "json", "toml", "opencl")

# CI compiles every C++ file in these.
BUILT_FOLDERS = ("examples", "include", "src", "tools")

INCLUDE = re.compile(r"\s*#\s*include\b")


def is_cpp(block):
    return block.words[:1] == ["cpp"]


def quoted_file(block):
    return next((word[5:] for word in block.words if word.startswith("from=")), None)


def backend_of(block):
    return next((word for word in block.words if word in BACKENDS), "opencl")


def is_whole_file(block):
    return "file" in block.words or any(line.startswith("int main(") for line in block.lines)


def without_layout(lines):
    return "\n" + "".join(line.strip() + "\n" for line in lines if line.strip())


def faults_of(block):
    """What is wrong with a block, short of compiling it."""
    if not block.closed:
        yield "this block never ends"
    if not is_cpp(block):
        if not block.words or block.words[0] not in OTHER_LANGUAGES:
            yield "a block's language is cpp, or one of: " + ", ".join(OTHER_LANGUAGES)
        return
    for word in block.words[1:]:
        if word not in (*BACKENDS, "global", "file") and not word.startswith("from="):
            yield f"'{word}' is not a backend, global, file or from=PATH"
    if (name := quoted_file(block)) is not None:
        source = ROOT / name
        is_built = name.split("/")[0] in BUILT_FOLDERS and source.suffix in (".cpp", ".hpp")
        if not is_built or not source.is_file():
            yield f"'{name}' is not a C++ file in one of: " + ", ".join(BUILT_FOLDERS)
        elif without_layout(block.lines) not in without_layout(source.read_text("utf-8").splitlines()):
            yield f"{name} does not have these lines"


def located(block, keep=lambda line: True):
    """The block's text, with blank lines in place of those that are not kept."""
    lines = [line if keep(line) else "" for line in block.lines]
    return f'#line {block.line + 1} "{block.path}"\n' + "\n".join(lines) + "\n"


def page_text(number, blocks):
    """One page's blocks. Each fragment's scope lies within the last one's, so it sees their names."""

    def body(block):
        return located(block, lambda line: not INCLUDE.match(line))

    declarations = "".join(body(block) for block in blocks if "global" in block.words)
    scopes = ["{\n" + body(block) for block in blocks if "global" not in block.words]
    function = "any_value fragments() {" + "".join(scopes) + "}" * len(scopes) + "}"
    return f"namespace manual::page_{number} {{\n{declarations}{function}}}\n"


def translation_units(blocks):
    """The text of one unit for each backend, and of one for each different whole file."""
    whole_files = {}
    by_backend = collections.defaultdict(lambda: collections.defaultdict(list))
    for block in blocks:
        if not is_cpp(block) or quoted_file(block) is not None:
            continue
        if is_whole_file(block):
            whole_files.setdefault(tuple(block.lines), located(block))
        else:
            by_backend[backend_of(block)][block.path].append(block)

    yield from whole_files.values()
    for backend, by_page in by_backend.items():
        includes = [located(block, INCLUDE.match) for page in by_page.values() for block in page]
        pages = [page_text(number, page) for number, page in enumerate(by_page.values())]
        yield f'#include "tests/manual/{backend}.hpp"\n' + "".join(includes + pages)
