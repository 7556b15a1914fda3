"""Tables of data as grids. A table that only lays out the page is none."""

from collections.abc import Callable, Sequence
from typing import Self

from focuscrawl.parsing.html.layout import CELLS, HEADINGS, Box, Inline, Line, Mark

_SPARE_PLACES = 2000
_MAX_SPARSENESS = 20  # places in the grid for each cell
_LONG_CELL = 400  # characters
_REPEATED = 100  # characters; a longer cell is written only in the first place that it spans


class Table:
    def __init__(self, grid: list[list[Box | None]], lines: dict[Box, list[Line]]) -> None:
        self._grid = grid
        self.lines = lines  # the kept ones of each cell
        self._long = {cell for cell, within in lines.items() if sum([len(line.text) for line in within]) > _REPEATED}

    @classmethod
    def at(cls, boxes: Sequence[Box], index: int, lines: Sequence[Line], keep: Sequence[bool]) -> Self | None:
        table = boxes[index]
        rows = _rows_of(boxes, index)
        if not rows or table.attributes.get("role") in ("presentation", "none"):
            return None
        kept = {cell: [lines[at] for at in range(cell.start, cell.end) if keep[at]] for row in rows for cell in row}
        has_headers = any(cell.tag == "th" for cell in kept)
        if any(_lays_out(within, has_headers) for within in kept.values()):
            return None
        grid = [row for row in _grid_of(rows, len(kept)) if any(cell and kept[cell] for cell in row)]
        used = {
            at
            for row in grid
            for at, cell in enumerate(row)
            if cell and kept[cell] and (not at or cell is not row[at - 1])
        }
        return cls(grid, kept) if len(used) > 1 else None

    def as_text(self) -> str:
        rows = self._written(lambda line: line.text or _pictures_in(line))
        return "\n".join(filter(None, ("\t".join(row).rstrip() for row in rows)))

    def as_markdown(self, write: Callable[[Line], str]) -> str:
        rows = self._written(lambda line: write(line).replace("|", "\\|"))
        width = max(map(len, rows))
        if [cell and cell.tag for cell in self._grid[0][:2]] == ["th", "td"] and rows[0][0]:
            rows.insert(0, [])  # its headers are down the side, and Markdown needs some along the top
        rows.insert(1, ["---"] * width)
        return "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows)

    def _written(self, write: Callable[[Line], str]) -> list[list[str]]:
        """A short cell stands in every place that it spans, so that each row and column can be read alone."""
        texts = {cell: " ".join(" ".join(map(write, lines)).split()) for cell, lines in self.lines.items()}
        rows: list[list[str]] = []
        for row in self._grid:
            rows.append([])
            for cell in row:
                rows[-1].append(texts[cell] if cell else "")
                if cell and (row[0] is row[-1] or cell in self._long):
                    texts[cell] = ""
        return rows


def _pictures_in(line: Line) -> str:
    return " ".join(one.value[0] for one in line.pieces if isinstance(one, Mark) and one.kind is Inline.IMAGE)


def _rows_of(boxes: Sequence[Box], index: int) -> list[list[Box]]:
    """The cells of each row, with the empty ones. Nothing for a table that holds another."""
    inside = {boxes[index]}
    rows: dict[Box | None, list[Box]] = {}
    for at in range(index + 1, len(boxes)):
        box = boxes[at]
        if box.parent not in inside:
            break
        if box.tag == "table":
            return []
        inside.add(box)
        if box.tag == "tr":
            rows[box] = []
        elif box.tag in CELLS and box.parent in rows:
            rows[box.parent].append(box)
    return list(rows.values())


def _lays_out(lines: list[Line], has_headers: bool) -> bool:
    if any(line.box.tag == "pre" and ("\n" in line.text or not has_headers) for line in lines):
        return True
    if has_headers:
        return False
    has_parts = len(lines) > 1 or any("\n" in line.text for line in lines)
    is_long = sum(len(line.text) for line in lines) > _LONG_CELL
    return has_parts and (is_long or any(line.box.tag in HEADINGS for line in lines))


def _grid_of(rows: list[list[Box]], cells: int) -> list[list[Box | None]]:
    """Empty if the spans would make it far larger than the table."""
    grid: list[list[Box | None]] = [[] for _ in rows]
    room = _MAX_SPARSENESS * cells + _SPARE_PLACES
    widest = max(map(len, rows))
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while column < len(grid[number]) and grid[number][column]:
                column += 1
            # Authors write colspan=100 for "all the rest".
            across, down = _spans(cell)
            width = min(across or 1, 2 * widest + 8)
            for covered in grid[number : number + (down or len(rows))]:
                covered += [None] * (column + width - len(covered))
                covered[column : column + width] = [cell] * width
                room -= width
            column += width
            if room < 0 or column * len(rows) > _MAX_SPARSENESS * cells + _SPARE_PLACES:
                return []
    last = max((at for row in grid for at, cell in enumerate(row) if at == 0 or cell is not row[at - 1]), default=0)
    return [row[: last + 1] for row in grid]


def _spans(cell: Box) -> tuple[int, int]:
    attributes = cell.attributes
    if "colspan" not in attributes and "rowspan" not in attributes:
        return 1, 1
    across, down = ((attributes.get(name) or "").strip() for name in ("colspan", "rowspan"))
    return _number(across), _number(down)


def _number(value: str) -> int:
    return int(value) if value.isdecimal() and len(value) < 6 else 1
