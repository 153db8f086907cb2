"""Cuts rows that no pass has seen into ranges that each make one task."""

from collections.abc import Iterator

from pipeline.db.server.connection import Connection, quote
from pipeline.db.source.table import ROW_BYTES, Range, Source

TASK_BYTES = 3_000_000
SAMPLE_ROWS = 50
DENSE_RANGES = 16


def split(connection: Connection, source: Source, span: Range) -> Iterator[tuple[Range, int]]:
    """Covers a range with shorter ones, found as they are needed. Each comes with about how many bytes it holds."""
    rows, arguments = source.within(span)
    sample = f"SELECT IFNULL(LENGTH({quote(source.columns.content.name)}), 0) size {rows} LIMIT {SAMPLE_ROWS}"
    [(count, usual)] = connection.rows(f"SELECT COUNT(*), AVG(size) FROM ({sample}) sample", *arguments)
    size = int(usual or 0) + ROW_BYTES
    if count < SAMPLE_ROWS:
        yield from [(span, count * size)] if count else []
        return
    low, step = span.low, max(TASK_BYTES // size, 1)
    while True:
        rows, arguments = source.within(Range(low, span.high), filtered=False)
        high = connection.value(f"SELECT {source.key} {rows} ORDER BY 1 LIMIT 1 OFFSET {step - 1}", *arguments)
        if high is None or high == span.high:
            yield Range(low, span.high), source.count(connection, Range(low, span.high), step) * size
            return
        # Finding an end reads the rows before it. Where ids count up closely, the next few ends are known anyway.
        is_dense = isinstance(low, int) and span.high is None and high - low <= 1.25 * step
        for end in range(high, high + DENSE_RANGES * step, step) if is_dense else [high]:
            yield Range(low, end), TASK_BYTES
            low = end
