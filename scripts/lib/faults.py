"""Reads tests/planted_faults/*.toml, and patches the faults into the text of the headers."""

import dataclasses
import functools
import pathlib
import re
import tomllib

SOURCE = pathlib.Path(__file__).resolve().parents[2]
HEADERS = SOURCE / "include/umem"
KINDS = ("drop", "change", "before", "unlock")


class BadFault(Exception):
    pass


@functools.cache
def read_header(header):
    return (HEADERS / header).read_text(encoding="utf-8")


def occurrences(anchor, text, start=0):
    """Ignores how the text is wrapped and indented."""
    pattern = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", anchor)))
    return list(re.compile(pattern).finditer(text, start))


@dataclasses.dataclass
class Fault:
    number: int
    name: str
    header: str
    fields: dict

    @property
    def kind(self):
        kinds = [kind for kind in KINDS if kind in self.fields]
        if len(kinds) != 1:
            raise BadFault(f"it needs exactly one of {', '.join(KINDS)}")
        return kinds[0]

    def field(self, key):
        if key not in self.fields:
            raise BadFault(f"it has no '{key}'")
        return self.fields[key]

    def locate(self):
        if not (HEADERS / self.header).is_file():
            raise BadFault("there is no such header")
        text = read_header(self.header)
        unique = self.fields.get("after", self.fields[self.kind])
        found = occurrences(unique, text)
        if len(found) != 1:
            raise BadFault(f"'{unique}' occurs {len(found)} times")
        if "after" not in self.fields:
            return found[0]
        anchor, start = self.fields[self.kind], found[0].end()
        following = occurrences(anchor, text, start)
        if not following or "\n}" in text[start : following[0].start()]:
            raise BadFault(f"'{anchor}' does not follow '{unique}' in the same definition")
        return following[0]

    def switched(self, original):
        """The faulty code goes on the first line, so that coverage counts lines as without it."""
        active = f"::planted::is_active({self.number})"
        if self.kind == "drop":
            return f"if (!{active}) {{ {original} }}"
        if self.kind == "change":
            return f"({active} ? ({self.field('to')}) : ({original}))"
        if self.kind == "before":
            return f"if ({active}) {{ {self.field('insert')} }} {original}"
        guard = re.fullmatch(r"const (?:std::lock_guard|spin_guard) (\w+)\((.*)\);", original)
        if not guard:
            raise BadFault("'unlock' takes the declaration of a const lock_guard or spin_guard")
        name, mutex = guard.groups()
        return f"std::unique_lock {name}({mutex}, std::defer_lock); if (!{active}) {name}.lock();"


def read_faults():
    faults = []
    for path in sorted((SOURCE / "tests/planted_faults").glob("*.toml")):
        for header, named in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for name, fields in named.items():
                faults.append(Fault(len(faults), name, header, fields))
    return faults


def plant(faults):
    """Returns the patched text of each header that has faults, and what is wrong with any fault."""
    edits, problems, names = {}, [], set()
    for fault in faults:
        try:
            if fault.name in names:
                raise BadFault("another fault has this name")
            names.add(fault.name)
            found = fault.locate()
            earlier = edits.setdefault(fault.header, [])
            if any(begin < found.end() and found.start() < end for begin, end, _ in earlier):
                raise BadFault("its anchor overlaps another fault's")
            earlier.append((*found.span(), fault.switched(found[0])))
        except BadFault as problem:
            problems.append(f"{fault.name}, in {fault.header}: {problem}")

    patched = {}
    for header, changes in edits.items():
        text = read_header(header)
        for begin, end, replacement in sorted(changes, reverse=True):
            text = text[:begin] + replacement + text[end:]
        patched[header] = text
    return patched, problems
