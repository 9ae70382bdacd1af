"""Where a table's cells lie, given that some span several rows or columns."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from portal_wrapping.wrappers.pages.page import Element, Slot

CELLS = ("td", "th")

_MAX_COLUMNS = 100  # further right, no cell spans rows
_MAX_SPAN = 65_534
_MAX_DEPTH = 4  # levels from a value up to its cell


class _Headings(NamedTuple):
    columns: list[int]
    texts: list[str]


class Tables:
    """A page's tables, each laid out when it is first asked about. Columns count from 1."""

    def __init__(self) -> None:
        self._columns: dict[Element, int] = {}
        self._from_above: dict[Element, list[Element]] = {}
        self._headings: dict[Element, _Headings] = {}

    def column(self, cell: Element) -> int:
        if cell not in self._columns and (row := cell.getparent()) is not None:
            self._lay_out(row)
        return self._columns.get(cell, 1)

    def from_above(self, row: Element) -> list[Element]:
        """The cells of earlier rows that reach into this one."""
        if row not in self._from_above:
            self._lay_out(row)
        return self._from_above[row]

    def heading(self, cell: Element) -> str:
        """The text above the cell's column, if its table begins with a row of headings."""
        table = next((e for e in islice(cell.iterancestors(), _MAX_DEPTH) if e.tag == "table"), None)
        if table is None or cell.getparent() is next(table.iter("tr"), None):
            return ""
        if table not in self._headings:
            self._headings[table] = self._read_headings(table)
        columns, texts = self._headings[table]
        return texts[bisect_right(columns, self.column(cell))]

    def _read_headings(self, table: Element) -> _Headings:
        first = next(table.iter("tr"), table)
        is_heading = first.find("td") is None or next(first.iterancestors()).tag == "thead"
        cells = list(first.iterchildren(*CELLS))
        if not is_heading or len(cells) < 2:
            return _Headings([], [""])
        end = self.column(cells[-1]) + _span(cells[-1], "colspan")
        return _Headings([*map(self.column, cells), end], ["", *(Slot(cell).text() for cell in cells), ""])

    def _lay_out(self, member: Element) -> None:
        """Number the cells of a row and of its siblings."""
        group = member.getparent()
        reaching: dict[int, tuple[Element, int]] = {}  # by column: a cell, and the last row that it spans
        rows = group.iterchildren("tr") if group is not None and member.tag == "tr" else [member]
        for number, row in enumerate(rows):
            reaching = {column: pair for column, pair in reaching.items() if pair[1] >= number}
            self._from_above[row] = list(dict.fromkeys(cell for cell, _ in reaching.values()))
            column = 1
            for cell in row.iterchildren(*CELLS):
                while column in reaching:
                    column += 1
                self._columns[cell], end = column, column + _span(cell, "colspan")
                if (height := _span(cell, "rowspan")) > 1:
                    covered = range(column, min(end, _MAX_COLUMNS))
                    reaching |= dict.fromkeys(covered, (cell, number + height - 1))
                column = end


def cell_of(element: Element | None, levels: int = _MAX_DEPTH) -> Element | None:
    """The cell that an element is, or lies close inside."""
    for _ in range(levels):
        if element is None or element.tag in CELLS:
            return element
        element = element.getparent()
    return None


def spanning_cell(element: Element) -> Element | None:
    """The element's cell, if that spans rows."""
    cell = cell_of(element)
    return cell if cell is not None and _span(cell, "rowspan") > 1 else None


def rows_below(cell: Element) -> Iterator[Element]:
    """The further rows that a cell spans."""
    row = cell.getparent()
    return islice(() if row is None else row.itersiblings("tr"), _span(cell, "rowspan") - 1)


def _span(cell: Element, attribute: str) -> int:
    text = cell.get(attribute, "").strip()
    if not text.isdecimal():
        return 1
    return min(int(text[:9]), _MAX_SPAN) or (_MAX_SPAN if attribute == "rowspan" else 1)
