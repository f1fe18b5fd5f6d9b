"""Sets variables in a Makefile, reading it as GNU make does."""

import codecs
import re
from typing import Iterator, List, Mapping, Match, NamedTuple, Optional

from .errors import JetforgeError

# Text is Latin-1 here, which keeps every byte; so whitespace is spelt out, as \s would take parts of UTF-8.
_GAP = r"(?:[ \t]|\\\r?\n)"
_MODIFIERS = rf"(?P<modifiers>(?:(?:export|override|private){_GAP}+)*)"
_NAME = r"(?P<name>[^ \t\r\n:#=\\]+?)"
_LINE = re.compile(r"(?:[^\\\n]+|\\\r\n|\\.|\\\Z)*(?:\n|\Z)", re.DOTALL)
_ASSIGNMENT = re.compile(
    rf"{_GAP}*{_MODIFIERS}{_NAME}(?P<gap>{_GAP}*)(?P<operator>(?::{{1,3}}|[?+!])?=)(?P<pad>[ \t]*)"
)
_DEFINE = re.compile(rf"[ \t]*{_MODIFIERS}define[ \t]+{_NAME}[ \t]*(?P<operator>(?::{{1,3}}|[?+!])?=)?[ \t]*(?:#|$)")
_DIRECTIVE = re.compile(r"[ \t]*(ifeq|ifneq|ifdef|ifndef|else|endif|define|endef)(?![^ \t(#\\])")
_INCLUDE = re.compile(r"[ \t]*[-s]?include[ \t]")
_COMMENT_MARK = re.compile(r"[ \t]*#[# \t]*")
_COMMENT = re.compile(r"(?<!\\)(?:\\\\)*(#.*)", re.DOTALL)
_REFERENCE = re.compile(r"\$\([^()]*\)|\$\{[^{}]*\}")


class _Line(NamedTuple):
    """A logical line, or a whole define block. `top` is false in recipes and conditionals."""

    text: str
    end: str
    top: bool


def assign(content: bytes, variables: Mapping[str, str]) -> bytes:
    """Values are make's text: `$(OTHER)` is a reference and `$$` a dollar."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise JetforgeError("The Makefile is saved as UTF-16, which make cannot read. Save it as UTF-8.")
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    lines = _parse(content[len(mark) :].decode("latin-1"))
    newline = lines[0].end if lines and lines[0].end else "\n"
    added = []
    for name, value in variables.items():
        if not re.fullmatch(r"[^\s:#=$\\]*[^\s:#=$\\?+!]", name):
            raise JetforgeError(f"{name!r} is not the name of a make variable.")
        spelt_name, spelt_value = (text.encode("utf-8").decode("latin-1") for text in (name, _spell(name, value)))
        if not _set(lines, spelt_name, spelt_value):
            added.append(_Line(f"{spelt_name} ={' ' * bool(spelt_value)}{spelt_value}", newline, True))
    start = int(bool(lines and lines[0].text.startswith("#!") and lines[0].end))
    lines[start:start] = added
    return mark + "".join(line.text + line.end for line in lines).encode("latin-1")


def _spell(name: str, value: str) -> str:
    value = value.rstrip("\r\n")
    if re.search(r"[\r\n\0]", value):
        raise JetforgeError(f"The value of {name} has more than one line.")
    if _without_references(value.replace("$$", "")).count("#") != value.count("#"):
        raise JetforgeError(
            f"The value of {name} has a # inside $(...), which make reads differently before and after 4.3. "
            "Put the # in a variable of its own."
        )
    value = re.sub(r"(\\*)#", r"\1\1\\#", value)
    # An empty reference keeps make from dropping leading blanks, and from joining the next line.
    return "$()" * value.startswith((" ", "\t")) + value + "$()" * value.endswith("\\")


def _without_references(text: str) -> str:
    count = 1
    while count:
        text, count = _REFERENCE.subn("", text)
    return text


def _statements(text: str) -> Iterator[_Line]:
    for found in _LINE.finditer(text):
        line = found.group()
        if line:
            end = "\r\n" if line.endswith("\r\n") else "\n" * line.endswith("\n")
            yield _Line(line[: len(line) - len(end)], end, True)


def _parse(text: str) -> List[_Line]:
    lines: List[_Line] = []
    conditionals, recipe_prefix = 0, "\t"
    rule_end: Optional[int] = None
    statements = _statements(text)
    for line in statements:
        if rule_end is not None and line.text.startswith(recipe_prefix):
            # An assignment in place of a comment between recipe lines would cut the rule short.
            lines[rule_end:] = [each._replace(top=False) for each in [*lines[rule_end:], line]]
            rule_end = len(lines)
            continue
        assignment, directive = _ASSIGNMENT.match(line.text), _directive(line.text)
        code = _code(line.text)
        if assignment or _DEFINE.match(line.text):
            line = line if assignment else _define_block(line, statements)
            rule_end = rule_end if conditionals else None
            if assignment and assignment.group("name") == ".RECIPEPREFIX":
                recipe_prefix = code[assignment.end() :][:1] or "\t"
        elif directive:
            conditionals = max(0, conditionals + directive.startswith("if") - (directive == "endif"))
        elif code.strip():
            _, colon, prerequisites = _without_references(code).partition(":")
            if colon and not _ASSIGNMENT.match(prerequisites):
                rule_end = len(lines) + 1
            elif not conditionals:
                rule_end = None
        lines.append(line._replace(top=not conditionals))
    return lines


def _directive(text: str) -> str:
    found = _DIRECTIVE.match(text)
    return found.group(1) if found else ""


def _define_block(first: _Line, statements: Iterator[_Line]) -> _Line:
    block, depth = [first], 1
    for line in statements:
        block.append(line)
        word = "" if line.text.startswith("\t") else _directive(line.text)
        depth += (word == "define") - (word == "endef")
        if not depth:
            return _Line("".join(each.text + each.end for each in block[:-1]) + line.text, line.end, True)
    raise JetforgeError(f"The Makefile's `{first.text.strip()}` has no endef.")


def _code(text: str) -> str:
    comment = _COMMENT.search(text)
    return text[: comment.start(1)] if comment else text


def _setter(text: str, name: str) -> Optional[Match[str]]:
    found = _ASSIGNMENT.match(text) or _DEFINE.match(text.partition("\n")[0].rstrip("\r"))
    return found if found and found.group("name") == name and found.group("operator") != "+=" else None


def _uncommented(text: str) -> str:
    mark = _COMMENT_MARK.match(text)
    if not mark or not _ASSIGNMENT.match(text, mark.end()):
        return ""
    return re.sub(r"\n[ \t]*#+", "\n", text[mark.end() :])


def _reads(text: str, name: str) -> bool:
    return bool(re.search(rf"(?:\$[({{]|ifn?def[ \t]+){re.escape(name)}(?![^ \t:)}}])", _code(text)))


def _needed_between(lines: List[_Line], name: str, start: int, end: int) -> bool:
    """Whether these lines can read the variable: by name, through another variable, or in an included file."""
    between = [_code(line.text) for line in lines[start:end]]
    passed_on = any(_reads(line.text, name) for line in lines[:start])
    return any(_reads(code, name) or _INCLUDE.match(code) or (passed_on and "$" in code) for code in between)


def _set(lines: List[_Line], name: str, value: str) -> bool:
    """Return False where the file has no place for the variable."""
    mentions = [index for index, line in enumerate(lines) if line.top and name in line.text]
    setters = {index: found for index in mentions for found in [_setter(lines[index].text, name)] if found}
    first = min(setters, default=len(lines))
    for index in mentions:
        example = _setter(_uncommented(lines[index].text), name)
        # A comment above the real assignment stays a comment, unless something in between needs the value.
        if example and index < first:
            if not setters or _needed_between(lines, name, index, first):
                first, setters[index] = index, example
            break
    for index, setter in setters.items():
        keeps_value = setter.group("operator") == "?=" or _reads(setter.string[setter.end() :], name)
        if index == first or not keeps_value:
            lines[index] = lines[index]._replace(text=_rewritten(setter, value))
    return bool(setters)


def _rewritten(setter: Match[str], value: str) -> str:
    # ?= yields to the environment and to make's own defaults, such as CC; != would run the value.
    operator = setter.group("operator") if (setter.group("operator") or "").startswith(":") else "="
    if setter.re is _DEFINE:
        return f"{setter.group('modifiers')}{setter.group('name')} {operator}{' ' * bool(value)}{value}"
    text = setter.string
    code = _code(text)
    old = re.sub(rf"[ \t]*\\\r?\n{_GAP}*", " ", code[setter.end() :]).lstrip(" \t")
    if old == value and operator == setter.group("operator"):
        return text
    pad = setter.group("pad") or " " * bool(setter.group("gap") and not old)
    # Blanks before a comment would be part of the value.
    return text[: setter.start("operator")] + operator + pad + value + text[len(code) :]
