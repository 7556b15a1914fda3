"""Text that a CommonMark parser reads back as the same text, with few backslashes."""

import re

_SPECIAL = re.compile(r"[\\`*\[\]_<&~]")
_ENTITY = re.compile(r"&#?\w*(?:;|$)")
_BLOCK_START = re.compile(r"\d{1,9}(?=[.)](?: |$))|(?=#{1,6}(?: |$)|[>|]|[-+](?: |$)|[-=:][-=:| ]*$)")
_BACKTICKS = re.compile("`+")
_UNUSUAL_IN_URL = re.compile(r"[\\()<> `;]")
_IN_DESTINATION = re.compile(r"[\\()<>]|&(?=#?\w+;)")
# What a parser that knows no formulas would take for markup.
_MARKUP_IN_TEX = re.compile(r"[`*]|~~|\\[^A-Za-z ]|<[^ \d=\\]|@|\]\(|\]\[|&#?\w+;|(?<![^\W_])_.*_")


def escape(text: str) -> str:
    """For a run of text within a line. Anything may follow it."""
    # Most text has none, which these tests show ten times sooner than the pattern does.
    has_brackets = "[" in text or "]" in text or "<" in text
    if has_brackets or "&" in text or "_" in text or "*" in text or "`" in text or "~" in text or "\\" in text:
        return _SPECIAL.sub(_escaped, text)
    return text


def _escaped(match: re.Match[str]) -> str:
    character, text, at = match[0], match.string, match.start()
    before, after = text[at - 1 : at], text[at + 1 : at + 2]
    match character:
        case "_":
            is_text = before.isalnum() and after.isalnum()
        case "\\":
            is_text = after.isalnum()
        case "<":
            is_text = after == " "
        case "&":
            is_text = not _ENTITY.match(text, at)
        case "~":
            is_text = before == " " and after.isalnum()
        case _:
            is_text = False
    return character if is_text else "\\" + character


def escape_start(line: str) -> str:
    """Keep a line from starting a heading, a list, a quotation, a rule or a table."""
    match = None if line[:1].isalpha() else _BLOCK_START.match(line)
    return f"{match[0]}\\{line[match.end() :]}" if match else line


def destination(url: str) -> str:
    if not _UNUSUAL_IN_URL.search(url):
        return url
    return _IN_DESTINATION.sub(r"\\\g<0>", url).replace(" ", "%20").replace("`", "%60")


def code_span(code: str) -> str:
    if "`" not in code:
        return f"`{code}`"
    ticks = _longer_run(code, 1)
    return f"{ticks} {code} {ticks}"


def fenced(code: str, language: str = "") -> str:
    ticks = _longer_run(code, 3)
    return f"{ticks}{language}\n{code}\n{ticks}"


def inline_formula(tex: str) -> str:
    """Between dollars. Where that is not safe, in a code span between them, as GitHub and GitLab read it."""
    return f"${code_span(tex)}$" if _is_unsafe(tex) else f"${tex}$"


def display_formula(tex: str) -> str:
    return fenced(tex, "math") if _is_unsafe(tex) else f"$${tex}$$"


def _is_unsafe(tex: str) -> bool:
    # A lone `_` or bracket could pair with one in another formula of the line.
    return len(tex) > 500 or tex.count("[") != tex.count("]") or _MARKUP_IN_TEX.search(f"{tex}$_") is not None


def _longer_run(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in _BACKTICKS.findall(code))])
