"""The rows under a header, in a CSV or TSV file or a workbook."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from pipeline.formats.fields import FLAGS, Fields, plain
from pipeline.formats.json_items import Items
from pipeline.model import DedupError

HEADER_LINES = 20  # A spreadsheet may put a heading and notes above the header.

Rows = Iterator[tuple[int, list[str]]]  # Each with the number of its line.


class Header(NamedTuple):
    merit: int  # How many of an article's parts it names, or 0 if the body is not one.
    line: int
    names: list[str]


def delimited_items(file: IO[str], path: Path, fields: Fields) -> Items:
    csv.field_size_limit(2**31 - 1)
    opening = list(islice(file, HEADER_LINES))
    delimiters = "\t,;|" if ".tsv" in path.name.lower() else ",;\t|"
    readings = {
        delimiter: [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in opening]
        for delimiter in delimiters
    }
    if not "".join(opening).strip():
        return
    headers = {delimiter: _find_header(enumerate(rows, 1), fields) for delimiter, rows in readings.items()}
    delimiter = max(headers, key=lambda delimiter: (headers[delimiter].merit, len(headers[delimiter].names)))
    merit, start, header = headers[delimiter]
    if not merit:
        raise fields.no_body(path, header)
    lines = chain(opening[start:], file)
    rows = _tab_rows(lines, start, len(header)) if delimiter == "\t" else _quoted_rows(lines, start, delimiter, path)
    yield from _items(rows, header, fields, f"{path}, line", start)


def workbook_items(file: IO[bytes], path: Path, fields: Fields, notes: Counter[str]) -> Items:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(file)
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in visible
        }
    except CalamineError as error:
        raise DedupError(f"Cannot read {path} as a workbook: {error}. Save it again, with no password.") from None
    headless = []
    for name, cells in sheets.items():
        rows = [(number, list(map(_text, row))) for number, row in enumerate(cells, 1) if set(row) - {""}]
        merit, start, header = _find_header(rows[:HEADER_LINES], fields)
        if merit:
            yield from _items((row for row in rows if row[0] > start), header, fields, f"{path}, {name}, row", start)
        elif rows:
            headless.append(header)
            notes["Sheets passed over, as no header names a body"] += 1
    if headless and len(headless) == sum(map(bool, sheets.values())):
        raise fields.no_body(path, headless[0])


def _text(cell: Any) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _find_header(rows: Iterable[tuple[int, list[str]]], fields: Fields) -> Header:
    """The first row that names the most parts, the body among them. Failing that, the first row."""
    headers, widest = [], 0
    for number, names in rows:
        found = {part: some for part in FLAGS if (some := fields.candidates(part, [name[:100] for name in names]))}
        width = sum(bool(name.strip()) for name in names)
        # A lone word such as "text" below a full row is a value.
        is_header = "content" in found and (
            len(found) > 1 or width > widest or not fields.is_guess("content", found["content"][0])
        )
        headers += [Header(len(found) * is_header, number, names)] * bool(width)
        widest = max(widest, width)
    return max(headers, key=lambda header: header.merit, default=Header(0, 0, []))


def _items(rows: Rows, header: list[str], fields: Fields, unit: str, start: int) -> Items:
    chosen, names = fields.choose(header), list(map(plain, header))
    if "content" not in chosen:
        raise fields.no_body(f"{unit} {start}", header)
    for part, name in chosen.items():
        if names.count(plain(name)) > 1 and (part == "content" or not (part == "site" or fields.is_guess(part, name))):
            raise DedupError(f"{unit} {start} has two columns named {name}. Rename or remove one.")
    for number, row in rows:
        place = f"{unit} {number}"
        if any(map(str.strip, row[len(header) :])):
            raise DedupError(f"{place} has more fields than the header. Put quotes around text that has the separator.")
        if "".join(row).strip("\x1a \t") and [plain(cell[:100]) for cell in row] != names:
            if len(row) <= header.index(chosen["content"]):
                raise DedupError(
                    f"{place} ends before its {chosen['content']}. Put quotes around text that has line breaks."
                )
            yield place, dict(zip(header, row, strict=False))


def _quoted_rows(lines: Iterable[str], start: int, delimiter: str, path: Path) -> Rows:
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    done = start
    try:
        for row in rows:
            yield done + 1, row
            done = start + rows.line_num
    except csv.Error as error:
        raise DedupError(
            f"{path}, line {done + 1} has a stray or missing quote ({error}). Double each quote inside quoted text."
        ) from None


def _tab_rows(lines: Iterator[str], number: int, width: int) -> Rows:
    """Spreadsheets quote a TSV's cells, and programs seldom do. Quotes count if they are sound and swallow no row."""
    ahead: deque[str] = deque()  # Lines that have been looked at, and are in no row yet.

    def upcoming() -> Iterator[str]:
        yield from ahead
        for line in lines:
            ahead.append(line)
            yield line

    while (line := next(upcoming(), None)) is not None:
        row, length = line.rstrip("\r\n").split("\t"), 1
        reader = csv.reader(upcoming(), delimiter="\t", skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            quoted = next(reader)
            inside = (later.split("\t") for later in islice(ahead, 1, reader.line_num))
            if not (len(row) >= width > 1 and any(_is_like(cells, row, width) for cells in inside)):
                row, length = quoted, reader.line_num
        yield number + 1, row
        number += length
        for _ in range(length):
            ahead.popleft()


def _is_like(cells: list[str], row: list[str], width: int) -> bool:
    """Whether a line within quotes is a row in its own right, and not just text with a tab in it."""
    opens_alike = cells[0].strip().isdigit() if row[0].strip().isdigit() else bool(cells[0].strip() or not row[0])
    return len(cells) >= width and opens_alike
