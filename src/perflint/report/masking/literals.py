"""Hides every literal of a command line or a config, unless it is a name or a public value.

No grammar is needed to be safe: text that is misread is judged as a value, and so is hidden.
"""

import re
from collections.abc import Iterator

from perflint.report.masking.public import Public, is_number, is_plain_name
from perflint.report.masking.ranges import Range
from perflint.report.masking.suspects import is_secret_name

_DEEPEST = 8
_QUOTED = r"""(?:"(?:\$\([^()]*+\)|\\.|[^"\\])*+"?|'[^']*+'?)"""
_EXPANSION = r"\$\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)|\$\{(?:[^{}]|\{[^{}]*+\})*+\}|`[^`]*+`"
_SHELL_WORD = re.compile(rf"#.*|(?:{_QUOTED}|{_EXPANSION}|\\.|[^\s;|&<>()\"'\\])++")
_PART = re.compile(
    rf"(?P<quoted>{_QUOTED})|(?P<expansion>{_EXPANSION}|\$[A-Za-z_]\w*+|\$[\d@*#?!])"
)
_PLACEHOLDER = re.compile(r"\{[A-Za-z_](?:\[[\"']\w+[\"']\]|[^{}\"'])*+\}")
_FLAG = re.compile(r"(?P<dashes>--?)(?P<name>[A-Za-z][\w.-]*+)(?:=|\Z)")
_ASSIGNMENT = re.compile(r"[+~]{0,2}(?P<name>[A-Za-z_][\w./@-]*+)[+:?]?=(?!=)")
_DEFAULTED = re.compile(r"\$\{[#!]?(?:oc\.env:\w+,?|env:\w+,?|[\w.]+)(?:\[[\w@*]+\])?:?[-=+?]?")
_DIRECTIVE = re.compile(r"#(?:SBATCH|PBS|BSUB|\$|!)")
_COMMAND_LIKE = re.compile(r"(?:^|\s)(?:--?[A-Za-z]|[\w.]+=\S)|\w\.(?:py|jl|sh)\b|^export\b")
_KEY = re.compile(
    r"""[\s-]*+(?P<quote>["']?)(?P<name>[\w./@*+~<-]++)(?P=quote)"""
    r"""(?:\s*:(?=\s|$)|(?<=["']):|\s*=(?![=\s]*$)|\s+=)\s*"""
)
_FLOW_ITEM = re.compile(rf"(?:{_QUOTED}|{_EXPANSION}|[^,\[\]{{}}\"'])++")
_SHELL_KEYWORDS = ("for", "function", "local", "read", "unset", "export", "ENV", "ARG", "setenv")


class Literals:
    """Every method takes a stretch of the text, and yields the ranges to hide in it."""

    def __init__(self, text: str, public: Public, placeholders: bool = False) -> None:
        self._text, self._public = text, public
        self._placeholders = placeholders  # `{name}` is code, as in an f-string
        self._depth = 0

    def command(self, start: int, end: int, before: str = "") -> Iterator[Range]:
        """Shell words. `before` is the word ahead of them, on a line that they continue."""
        for match in _SHELL_WORD.finditer(self._text, start, end):
            word = match[0]
            if word.startswith("#") and not _takes_value(before):
                directive = _DIRECTIVE.match(word)
                if directive:
                    yield from self.command(match.start() + directive.end(), end)
                else:
                    yield from self.comment(*match.span())
            elif not _is_name(word, before, self._text[match.end() : end]):
                yield from self.word(*match.span(), before)
            before = word

    def comment(self, start: int, end: int) -> Iterator[Range]:
        for match in re.compile(r"[^\s#(`\[]\S*").finditer(self._text, start, end):
            word = match[0].rstrip(".,;:!?)]`").removesuffix("'s")
            if not word.startswith(("perflint", "ignore[", "noqa")):
                yield from self.word(match.start(), match.start() + len(word))

    def entries(self, start: int, end: int, before: str = "") -> Iterator[Range]:
        """A line of YAML, JSON, TOML or INI. An unquoted value runs to the end of the line."""
        text = self._text
        start = end - len(text[start:end].lstrip())
        while text.startswith("- ", start, end):
            start = end - len(text[start + 1 : end].lstrip())
        key = None if _FLAG.match(text[start:end].split("=")[0]) else _KEY.match(text, start, end)
        if key and _is_key(key["name"]) and not _takes_value(before):
            start = key.end()
        if text.startswith("#", start, end) and not key:
            yield from self.command(start, end)
        elif text.startswith(("[", "{"), start, end) or _ends_items(text[start:end]):
            for item in _FLOW_ITEM.finditer(text, start, end):
                yield from self._nested(self.entries(*item.span(), before), *item.span())
                before = item[0].strip().strip("\"'")
        else:
            body = re.compile(rf"(?:{_QUOTED}|[^\s\"']|\s+(?![\s#]|$))*+").match(text, start, end)
            assert body is not None
            yield from self.phrase(start, body.end(), before)
            yield from self.comment(body.end(), end)

    def phrase(self, start: int, end: int, before: str = "") -> Iterator[Range]:
        """The inside of a string: a word, a command line, or text that is hidden whole."""
        value = self._text[start:end]
        bare = re.sub(rf"{_QUOTED}|{_EXPANSION}", "", value)
        if self._placeholders and self._public.holds(_PLACEHOLDER.sub("0", value)):
            return
        if not re.search(r"\s", bare):
            yield from self.word(start, end, before)
        elif _COMMAND_LIKE.search(value) and not is_secret_name(before):
            yield from self._nested(self.command(start, end, before), start, end)
        elif not (is_number(value) or all(map(self._is_filler, bare.split()))):
            yield start, end
        elif not is_number(value):
            yield from self._nested(self.command(start, end, before), start, end)

    def word(self, start: int, end: int, before: str = "") -> Iterator[Range]:
        word = self._text[start:end]
        flag, assignment = _FLAG.match(word), _ASSIGNMENT.match(word)
        if _takes_value(before) and is_secret_name(before) and not (flag and word.islower()):
            yield from self._value(start, end, secret=True)
        elif flag and self._is_flag(flag):
            yield from self._assigned(start + flag.end(), end, flag["name"])
        elif re.match(r"-[A-Za-z](?![\w-]*=)", word):  # the value follows the letter
            yield from self._value(start + 2, end, secret=word[1] == "p" and len(word) > 5)
        elif assignment and self._is_assignment(assignment, before):
            yield from self._assigned(start + assignment.end(), end, assignment["name"])
        else:
            yield from self._value(start, end, before=before)

    def _assigned(self, start: int, end: int, name: str) -> Iterator[Range]:
        """What follows `name=`. It may go on with `,other=value` or `:other=value`."""
        value = self._text[start:end]
        more = None if re.search(r"[\"'$]", value) else re.search(r"[,:](?=[A-Za-z_]\w*=.)", value)
        if more and "://" not in value and not is_secret_name(name):
            yield from self._value(start, start + more.start())
            yield from self._nested(self.word(start + more.end(), end, "-"), start, end)
        elif name in ("env", "export", "build-arg", "set"):
            yield from self._nested(self.word(start, end, "-"), start, end)
        else:
            yield from self._value(start, end, secret=is_secret_name(name) and "max" not in name)

    def _value(
        self, start: int, end: int, secret: bool = False, before: str = ""
    ) -> Iterator[Range]:
        """Literal text, quoted text and expansions in any order. Only an expansion is shown."""
        text, position = self._text, start
        hidden: list[Range] = []
        if re.match(r"\[.*\]$", text[start:end]) and not secret:
            yield from self._nested(self.entries(start, end), start, end)
            return
        loose = []  # what may be a variable, or else part of a password with a dollar in it
        for part in _PART.finditer(text, start, end):
            hidden += self._literal(position, part.start(), secret)
            position = part.end()
            if part["quoted"]:
                closed = len(part[0]) > 1 and part[0][-1] == part[0][0]
                inside = part.start() + 1, part.end() - closed
                if part[0][0] == "'" and re.fullmatch(r"\S*\$[^\s{(]*[a-z]\S*", part[0]):
                    hidden.append(inside)
                elif secret:
                    hidden += self._nested(self._value(*inside, secret), *inside)
                else:
                    hidden += self._nested(self.phrase(*inside, before), *inside)
            elif re.fullmatch(r"\$\w+", part[0]):
                follows_text = part.start() > start and text[part.start() - 1].isalnum()
                if follows_text and not part[0].isupper() and not part[0][1:].isdigit():
                    hidden.append((start, end))
                loose += [] if part[0].isupper() else [part.span()]
                hidden += [] if is_plain_name(part[0][1:]) else [part.span()]
            else:
                hidden += self._nested(self._expansion(*part.span(), secret), *part.span())
        hidden += self._literal(position, end, secret)
        yield from [*hidden, *loose] if hidden else ()

    def _expansion(self, start: int, end: int, secret: bool) -> Iterator[Range]:
        text = self._text
        if text.startswith("$((", start):
            long = re.compile(r"(?<![\w#])\d\w*").finditer(text, start, end)
            yield from (match.span() for match in long if not is_number(match[0]))
        elif text.startswith(("$(", "`"), start):
            yield from self.command(start + 1, end - 1)
        elif name := _DEFAULTED.match(text, start, end):
            yield from self._value(name.end(), end - 1, secret or is_secret_name(name[0]))
        elif end - start > 2:
            yield from self._value(start + 2, end - 1, secret)

    def _literal(self, start: int, end: int, secret: bool) -> Iterator[Range]:
        value = self._text[start:end]
        if self._placeholders:
            value = _PLACEHOLDER.sub("0", value)
        if secret:
            shown = value.lower() in ("", "true", "false", "none", "null")
        else:
            shown = self._public.holds(value.removesuffix("\\n"))
        if not shown:
            yield start, end

    def _nested(self, ranges: Iterator[Range], start: int, end: int) -> list[Range]:
        if self._depth >= _DEEPEST:
            return [(start, end)]
        self._depth += 1
        found = list(ranges)
        self._depth -= 1
        return found

    def _is_flag(self, flag: re.Match[str]) -> bool:
        name = flag["name"]
        if flag["dashes"] == "--":
            return _is_key(name)
        is_long = name.islower() and flag[0].endswith("=")
        return len(name) < 4 or is_long or all(map(self._public.holds, re.split("[-_]", name)))

    def _is_assignment(self, assignment: re.Match[str], before: str) -> bool:
        """A password may have an equals sign in it, and Base64 ends with one."""
        name, value = assignment["name"], assignment.string[assignment.end() :]
        if not value or before.startswith("--"):
            return is_plain_name(name) and (self._public.holds(name) or not name.isalnum())
        return _is_key(name)

    def _is_filler(self, word: str) -> bool:
        return is_number(word) or not word.strip("|&;<>-+*/=,\\") or word.startswith("$")


def _is_key(name: str) -> bool:
    return len(name) < 64 and not re.search(r"[a-z]\d+[A-Za-z]+\d|[A-Z].*[a-z].*\d$", name)


def _takes_value(word: str) -> bool:
    return bool(re.fullmatch(r"--?[A-Za-z][\w.-]*|[A-Z_]+(?:\.[A-Z_]+)+", word))


def _ends_items(line: str) -> bool:
    """Whether a line is part of a list or table that began on an earlier one."""
    return bool(re.fullmatch(rf"{_QUOTED}\s*[,\]}}].*|[^\"'\[\]{{}}]*,\s*", line))


def _is_name(word: str, before: str, rest: str) -> bool:
    """Whether a word names a variable, a function or a program."""
    if not re.fullmatch(r"[A-Za-z_][\w.-]*:?", word) or not is_plain_name(word.rstrip(":")):
        return False
    if word.endswith(":"):  # a target of make, or a process of a Procfile
        return not before
    if before in _SHELL_KEYWORDS or (not before and re.match(r"\(\)|\s+[:?+]?=", rest)):
        return True
    return not before and word.islower() and bool(re.match(r"(?:\s+[a-z]+)?\s+-", rest))
