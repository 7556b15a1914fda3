"""One line as Markdown: its text with links, emphasis, code, pictures and formulas."""

from collections.abc import Callable
from unicodedata import category

from focuscrawl.parsing.html.layout import BREAK, CONTROLS, Inline, Line, Mark
from focuscrawl.parsing.markdown.escaping import code_span, destination, escape, inline_formula

Resolve = Callable[[str], str | None]  # an href to an absolute URL

_LINK, _END_LINK = Inline.LINK, Inline.END_LINK


def markdown_of(line: Line, resolve: Resolve) -> str:
    """A line break is "\\n", and two or more together are "\\n\\n". The starts of lines are not yet escaped."""
    text, pieces = line.text, line.pieces
    if "\n" not in text:  # the commonest lines need none of the care below
        marks = [piece for piece in pieces if type(piece) is Mark] if len(pieces) > 1 or type(pieces[0]) is Mark else ()
        if not marks:
            return escape(text)
        if line.linked == len(text) > 0 and len(marks) == 2 and marks[0].kind is _LINK and marks[1].kind is _END_LINK:
            url = resolve(marks[0].value)
            return f"[{escape(text)}]({destination(url)})" if url else escape(text)
    return _Spans(resolve).write(pieces)


class _Spans:
    """A delimiter must touch its text, so white space and opening delimiters wait until some text comes."""

    def __init__(self, resolve: Resolve) -> None:
        self._resolve = resolve
        self._out: list[str] = []
        self._space = ""
        self._waiting: list[str] = []  # opening delimiters
        self._open: list[tuple[str, str, int]] = []  # opening and closing delimiters, and where the first is in `_out`
        self._emphases: list[tuple[int, int]] = []  # where each starts and ends in `_out`
        self._closers: dict[str, str] = {}
        self._code_depth = self._emphasis_depth = 0
        self._last_code = (-1, "")  # where the last code span is in `_out`, and its text

    def write(self, pieces: list[str]) -> str:
        run = ""  # text since the last mark
        for piece in pieces:
            if type(piece) is not Mark:
                run += piece
                continue
            if run:
                self._add_text(run)
                run = ""
            self._take(piece)
        if run:
            self._add_text(run)
        if self._open:
            self._close("*", "**", "[")
        if self._emphases:
            self._drop_unreadable_emphasis()
        return _joined(self._out)

    def _take(self, mark: Mark) -> None:
        kind = mark.kind
        if kind is _LINK:
            if self._open or self._waiting:
                self._close("[")
            if url := self._resolve(mark.value):
                self._begin("[", f"]({destination(url)})")
        elif kind is _END_LINK:
            self._close("[")
        elif kind is Inline.EMPHASIS:
            self._emphasis_depth += 1
            if self._emphasis_depth == 1:  # emphasis within emphasis is where Markdown is ambiguous
                self._begin(mark.value, mark.value)
        elif kind is Inline.END_EMPHASIS:
            self._emphasis_depth = max(self._emphasis_depth - 1, 0)
            if not self._emphasis_depth:
                self._close("*", "**")
        elif kind is Inline.CODE:
            self._code_depth += 1
        elif kind is Inline.END_CODE:
            self._code_depth = max(self._code_depth - 1, 0)
        else:
            self._add_object(mark)

    def _add_object(self, mark: Mark) -> None:
        if mark.kind is Inline.IMAGE:
            alt, source = mark.value
            self._space = self._space or " "
            self._add(f"![{escape(alt)}]({destination(self._resolve(source) or '')})")
        elif mark.kind is Inline.STRUCK:
            # Tildes between punctuation and a letter, or next to other tildes, would not be read as markup.
            is_tight = mark.value[0].isalnum() and not (self._out and self._out[-1].endswith("~"))
            self._space = self._space or mark or ("" if is_tight else " ")
            self._add(f"~~{escape(mark.value)}~~")
            self._space = "" if mark.value[-1].isalnum() else " "
        elif mark:
            self._add(inline_formula(mark))
        if mark.isspace():
            self._space = " "

    def _add_text(self, text: str) -> None:
        if BREAK in text:
            for number, part in enumerate(text.split(BREAK)):
                if number:
                    self._space = "\n\n" if "\n" in self._space else "\n"
                self._add_text(part)
            return
        core = text.strip()
        if not core.isprintable() or "  " in core:
            core = " ".join(core.split())
            if not core.isprintable():
                text = CONTROLS.sub("", " ".join(f".{text}.".split())[1:-1])
                core = " ".join(text.split())
        if text[:1].isspace():
            self._space = self._space or " "
        if core:
            if self._code_depth:
                self._add_code(core)
            else:
                self._add(escape(core))
            self._space = " " if text[-1].isspace() else ""

    def _add_code(self, code: str) -> None:
        at, before = self._last_code
        if before and at == len(self._out) - 1 and not self._waiting and "\n" not in self._space:
            code, self._space = before + self._space + code, ""  # highlighted code comes in many pieces
            self._out.pop()
        self._add(code_span(code))
        self._last_code = len(self._out) - 1, code

    def _add(self, written: str) -> None:
        out = self._out
        if self._space and out:
            out.append("\n" if self._open and "\n" in self._space else self._space)
        self._space = ""
        while self._waiting:
            opener = self._waiting.pop(0)
            self._open.append((opener, self._closers[opener], len(out)))
            out.append(opener)
        out.append(written)

    def _begin(self, opener: str, closer: str) -> None:
        self._waiting.append(opener)
        self._closers[opener] = closer

    def _close(self, *openers: str) -> None:
        """End the span that one of these began, and any within it."""
        if self._waiting:
            self._waiting = [opener for opener in self._waiting if opener not in openers]
        while self._open and (self._open[-1][0] in openers or self._open[0][0] in openers):
            opener, closer, start = self._open.pop()
            if opener != "[":
                self._emphases.append((start, len(self._out)))
            self._out.append(closer)

    def _drop_unreadable_emphasis(self) -> None:
        """CommonMark takes no delimiter between punctuation and a letter, and two that touch are one."""
        out, last_end = self._out, -2
        for start, end in self._emphases:
            before = (out[start - 1] or out[start - 2])[-1:] if start else ""
            after = out[end + 1][:1] if end + 1 < len(out) else ""
            if (
                start != last_end + 1
                and _may_border(out[start + 1][0], before)
                and _may_border(out[end - 1][-1], after)
            ):
                last_end = end
            else:
                out[start] = out[end] = ""


def _joined(parts: list[str]) -> str:
    """Keep apart what would be misread together: `!` and a link, or two code spans."""
    written = "".join(parts)
    if not ("!" in written and "![" in written) and not ("`" in written and "``" in written):
        return written
    parts = list(filter(None, parts))
    for at, part in enumerate(parts[1:]):
        if part == "[" and parts[at][-1] == "!":
            parts[at] = parts[at][:-1] + "\\!"
        elif part[0] == "`" == parts[at][0]:
            parts[at] += " "
    return "".join(parts)


def _may_border(inner: str, outer: str) -> bool:
    return inner.isalnum() or not outer.strip() or (outer != "*" and category(outer)[0] == "P")
