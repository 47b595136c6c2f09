"""Finds the lines of C++ function bodies from the text alone, so also of uninstantiated templates."""

import re

NOT_CODE = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])'|^\#(?:.*\\\n)*.*""", re.M
)
OPENS_SCOPE = re.compile(r"\b(namespace|class|struct|union|enum)\b")
TEMPLATE_HEAD = re.compile(r"\btemplate\s*<.*>\s*$", re.M)
OPENS_REQUIREMENTS = re.compile(r"\bconcept\b|\brequires\s+requires\s*\([^()]*\)\s*$")
ENDS_SIGNATURE = re.compile(r"(\)|\})(\s|const|noexcept|override|&)*(->.*|requires\b.*)?$", re.S)


def code_only(text):
    return NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)


def closing_brace(code, opening):
    depth = 0
    for brace in re.compile("[{}]").finditer(code, opening):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.start()
    raise ValueError("a brace is never closed")


def bodies(code):
    """Yields the offsets of each outermost body's braces."""
    declaration = position = 0
    while mark := re.compile("[{};]").search(code, position):
        position = mark.end()
        head = TEMPLATE_HEAD.sub("", code[declaration : mark.start()])
        is_signature = ENDS_SIGNATURE.search(head) and head.count("(") == head.count(")")
        if mark[0] != "{" or (OPENS_SCOPE.search(head) and not is_signature):
            declaration = position
            continue
        position = closing_brace(code, mark.start()) + 1
        if is_signature and not OPENS_REQUIREMENTS.search(head):
            yield mark.start(), position
            declaration = position


def body_lines(text):
    """The numbers of the lines that have code, other than braces, inside a function."""
    code = code_only(text)
    lines = set()
    for begin, end in bodies(code):
        first = code.count("\n", 0, begin) + 1
        for number, line in enumerate(code[begin:end].split("\n"), first):
            if re.search(r"\w", line) and not re.fullmatch(r"\W*else\W*", line):
                lines.add(number)
    return lines
