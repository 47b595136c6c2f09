"""Reads the manual's Markdown pages: their code blocks, headings and links."""

import collections
import dataclasses
import pathlib
import re

ROOT = pathlib.Path(__file__).resolve().parents[2]

FENCE = re.compile(r"([\s>]*)(`{3,}|~{3,})([^`]*)")
HEADING = re.compile(r"#{1,6} +(.*)")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)|(?:src|href)=\"([^\"]+)\"")


@dataclasses.dataclass
class Block:
    """A fenced block. `line` is that of its opening fence, and `words` are what follows the fence."""

    path: pathlib.Path
    line: int
    words: list
    lines: list = dataclasses.field(default_factory=list)
    closed: bool = False

    @property
    def place(self):
        return f"{self.path}:{self.line}"


class Page:
    def __init__(self, path):
        self.path = path
        self.blocks = []
        self.prose = []  # Pairs of a line's number and its text.
        block = margin = opening = None
        for number, text in enumerate((ROOT / path).read_text("utf-8").splitlines(), 1):
            fence = FENCE.fullmatch(text)
            if block is None and fence:
                margin, opening = fence[1], fence[2]
                block = Block(path, number, fence[3].split())
                self.blocks.append(block)
            elif block is None:
                self.prose.append((number, text))
            elif fence and fence[2].startswith(opening) and not fence[3].strip():
                block.closed = True
                block = None
            else:
                block.lines.append(text.removeprefix(margin))

    def anchors(self):
        """The names that GitHub gives the headings."""
        seen = collections.Counter()
        for _, text in self.prose:
            if heading := HEADING.fullmatch(text):
                title = re.sub(r"\]\([^)]*\)", "", heading[1])
                name = re.sub(r"[^\w -]", "", title.strip().lower()).replace(" ", "-")
                yield f"{name}-{seen[name]}" if seen[name] else name
                seen[name] += 1

    def links(self):
        """Pairs of a line's number and a target."""
        for number, text in self.prose:
            for link in LINK.finditer(re.sub(r"`[^`]*`", "", text)):
                yield number, link[link.lastindex]


def read_pages():
    patterns = ("*.md", "docs/**/*.md", "examples/**/*.md")
    return [Page(path.relative_to(ROOT)) for each in patterns for path in sorted(ROOT.glob(each))]


def broken_links(page):
    """A message for each link to a file or heading of this tree that does not exist."""
    for number, link in page.links():
        if re.match(r"[a-z]+:", link):
            continue
        name, _, anchor = link.partition("#")
        target = (ROOT / page.path.parent / name).resolve() if name else ROOT / page.path
        if not target.exists() or not target.is_relative_to(ROOT):
            yield f"{page.path}:{number}: error: the link {link} leads to no file"
        elif anchor and (target.suffix != ".md" or anchor not in Page(target).anchors()):
            yield f"{page.path}:{number}: error: the link {link} leads to no heading"
