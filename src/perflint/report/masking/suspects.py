"""Finds what is probably a secret from its name or its shape, even a number or a common word.

The fingerprints in the baselines of release 0.1.0 rest on these very ranges, so they must not
change. Anything more that should be hidden belongs in `literals`.
"""

import re
from collections.abc import Iterator

from perflint.report.masking.ranges import Range, Syntax, merged

MOST_EXAMINED = 2000  # characters; the search is quadratic at worst, so the rest is simply hidden

_SECRET_WORDS = re.compile(
    r"(?:\w*(?:token|secret|password|passwd|passphrase|apikey|credential|credentials|webhook)"
    r"|key|pass|pwd|pw|auth|authorization|bearer|cookie|dsn|pat|otp)\d*"
)
_COUNT_WORDS = re.compile(
    r"(?:n|num|max)?(?:thread|worker|proc|process|processe|cpu|gpu|core|rank|task|node|job|device|size|count)s?"
    r"|n|np|nt|num|mem|memory|shm|heap|omp|parallelism|concurrency"
)
_COUNT = re.compile(
    r"""(?ix) (?: \d{1,5} (?:\.\d{1,6})? (?:e-?\d)? \ ? (?:[kmgt]i?b?|b)? (?!\w|\.\w)
                | \$\w+ | \$\{ \w+ (?: :?[-=] \d{1,5} )? \} | \{\w+\}
                | \$\(\( [^'"]* \)\) | \$\( (?:nproc|expr|getconf|sysctl) \b [^()]* \)
                | (?<=:)\w+= | true | false | none | auto | [\s,.:()-] )*+ """
)
_QUOTED = r"""(?:"(?:\\.|[^"\\\n])*+"?|'[^'\n]*+'?)"""
_STRING = r"""(?:"{3}.*?(?:"{3}|$)|'{3}.*?(?:'{3}|$)|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)"""
_BRACKETED = r"(?:\$?\((?:[^()\n]|\([^()\n]*+\))*+\)|\$\{[^}\n]*+\}|`[^`\n]*+`(?=\s|$))"
# A quote within a word opens more of it, unless it closes the string that holds the word.
_WORD = rf"\$?{_QUOTED}?(?:{_BRACKETED}|\\.|(?=[\"'][\w$]){_QUOTED}|,(?!\w+=|\s)|[^\s,;&|\"'`])*+"
_ASSIGNMENT = re.compile(
    rf"(?<![\w./-])(?P<name>[A-Za-z_][\w.]*+)(?:\+|:)?=(?!=)(?=(?P<value>{_WORD}))"
)
_SPACED_ASSIGNMENT = re.compile(
    r"(?m)^\s*(?:(?:ENV|setenv|set\s+-\w*x\w*)\s+(?P<name>\w++)[ \t]+"
    r"|(?:export\s+)?(?P<spaced>[A-Z_][A-Z\d_]*+)[ \t]+[:?]?=[ \t]*)(?P<value>[^\n]*)"
)
_FLAG = re.compile(
    rf"(?<![\w-])--?(?P<name>[A-Za-z][\w.-]*+)(?:=|[\"']?,\s*|(?:\s|\\\n)+)(?!-)(?=(?P<value>{_WORD}))"
)
_KEY = re.compile(
    rf"(?<![\w$.-])(?P<name>[A-Za-z_][\w.-]*+)[\"']?:[ \t]+"
    rf"(?=(?P<value>{_QUOTED}|[^\s{{\[](?:[^,}}\n]|,\S)*+))"
)
_NAMED_STRING = re.compile(
    rf"(?<!\w)(?P<name>\w++)(?P<joint>[\"']\s*(?:\]\s*=|:|,|=>|\)\s*or)|\s*(?::\s*str\s*)?=)"
    rf"\s*[rbfu]{{0,2}}(?=(?P<value>{_STRING}))"
)
_STRING_OR_COMMENT = re.compile(rf"(?m){_STRING}|#.*|^\s*[!%].*")
_COMMAND_LINE = re.compile(r"(?:^|\s)--?[A-Za-z]|\w\.(?:py|jl|sh)\b")
_CREDENTIAL = re.compile(
    r"(?<=://)[^\s/@\"']++(?=@)|(?<=[Bb]earer )[\w.=-]{8,}"
    r"|\b(?:hf_|sk-|gh[opsu]_|github_pat_|glpat-|xox[a-z]-|AKIA)[\w-]{12,}"
    r"|(?<![A-Za-z\d])(?=[A-Za-z]*+\d+[A-Za-z]+\d+[A-Za-z])(?!\w*?[g-z][a-z]{7})[A-Za-z\d]{20,}"
)


def suspects(text: str, syntax: Syntax) -> list[Range]:
    """The stretches to hide, in order and apart."""
    ranges = [(MOST_EXAMINED, len(text))]
    text = text[:MOST_EXAMINED]
    ranges += (match.span() for match in _CREDENTIAL.finditer(text))
    ranges += _named_strings(text)
    if syntax in ("python", "julia"):
        for match in _STRING_OR_COMMENT.finditer(text):
            ranges += _command_line(text, *match.span(), every_name=True)
    else:
        ranges += _command_line(text, 0, len(text), every_name=syntax != "prose")
    if syntax in ("shell", "data"):
        ranges += _declarations(text)
    return merged(ranges)


def _command_line(text: str, start: int, end: int, every_name: bool) -> Iterator[Range]:
    for match in _ASSIGNMENT.finditer(text, start, end):
        if every_name or _is_variable(match["name"]):
            for first, last in _unless_harmless(match["name"], match):
                yield first, max(last, _end_of_quoted_assignment(text, match))
    for match in _FLAG.finditer(text, start, end):
        if is_secret_name(match["name"]):
            yield from _unless_harmless(match["name"], match)


def _end_of_quoted_assignment(text: str, match: re.Match[str]) -> int:
    """In `-e "NAME=two words"` the value runs to the quote; in `sh -c "A=b run.py"` it does not."""
    quote = text[match.start() - 1 : match.start()]
    closing = text.find(quote, match.end()) if quote in ("'", '"') else -1
    rest = text[match.end() : closing]
    return 0 if closing < 0 or "=" in rest or _COMMAND_LINE.search(rest) else closing


def _declarations(text: str) -> Iterator[Range]:
    """`ENV NAME value`, `NAME = value`, YAML's `NAME: value`, and Kubernetes's `value: ...`."""
    for match in _SPACED_ASSIGNMENT.finditer(text):
        yield from _unless_harmless(match["name"] or match["spaced"], match)
    name_before = ""
    for match in _KEY.finditer(text):
        name = match["name"]
        if name == "name":
            name_before = match["value"]
        elif name == "value" or _is_variable(name):
            yield from _unless_harmless(name_before if name == "value" else name, match)


def _named_strings(text: str) -> Iterator[Range]:
    """`os.environ["NAME"] = "..."`, `{"NAME": "..."}`, `getenv("NAME", "...")`, `token="..."`."""
    for match in _NAMED_STRING.finditer(text):
        name, joint = match["name"], match["joint"]
        is_flag = text.endswith("-", 0, match.start())
        # The next item of a list of variables or arguments is no value.
        in_list = joint.endswith(",") and re.search(r"=|^.[A-Z]+_\w+.$", match["value"])
        is_assigned = "]" in joint or (joint.startswith(" ") and joint.endswith("="))
        if not in_list and (is_secret_name(name) if is_flag else is_assigned or _is_variable(name)):
            yield from _unless_harmless(name, match)


def _unless_harmless(name: str, match: re.Match[str]) -> Iterator[Range]:
    start, end = match.span("value")
    value = match["value"].rstrip()
    opening = len(value) - len(value.lstrip("\"'"))
    start, value = start + opening, value[opening:]
    value = value.rstrip("\"'") if opening else value.partition(" #")[0]
    if is_secret_name(name):
        harmless = bool(re.fullmatch(r"(?i)\$\w+|\$\{\w+\}|true|false|none|", value))
    else:
        harmless = _is_count(name) or bool(_COUNT.fullmatch(value) or _COMMAND_LINE.search(value))
    if not harmless:
        yield start, min(end, start + len(value))


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def is_secret_name(name: str) -> bool:
    return any(map(_SECRET_WORDS.fullmatch, _words(name)))


def _is_count(name: str) -> bool:
    """A wrong value of such a variable is what a finding has to show."""
    words = _words(name) or [""]
    is_runtime = words[0] in ("omp", "kmp", "mkl", "openblas", "num", "n")
    last = words[: words.index("per")] if "per" in words[1:] else words
    return is_runtime or bool(_COUNT_WORDS.fullmatch(last[-1]))


def _is_variable(name: str) -> bool:
    return name.isupper() or is_secret_name(name)
