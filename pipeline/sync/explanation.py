"""Why two stored articles are linked, or why they are not."""

from typing import Any

from pipeline.db.source.table import SourceRow, id_text
from pipeline.db.store.reader import Reader
from pipeline.db.store.rulings import read_rulings
from pipeline.group.index import are_candidates
from pipeline.judge.comparison import Comparison
from pipeline.model import Status


def explain_link(reader: Reader, a: SourceRow, b: SourceRow, comparison: Comparison) -> str:
    """What the result tables say of the two, and the cause wherever that does not follow from the verdict."""
    if not reader.has_results:
        return "Not linked: no pass has run yet."
    connection = reader.connection
    columns = "original_id, status, source_checksum, sketch, generation"
    sql = f"SELECT {columns} FROM {reader.table('articles')} WHERE article_id = %s"
    originals, sketches = [], []
    for row in (a, b):
        stored = connection.rows(sql, row.id)
        if not stored or stored[0][2] != row.checksum or stored[0][4] > reader.require_results().settled:
            return f"Article {id_text(row.id)} is new or has changed, and awaits the next pass."
        original, status, _, sketch, _ = stored[0]
        if status != Status.OK:
            return f"Not linked: article {id_text(row.id)} was not compared, as its status is {status}."
        originals.append(original)
        sketches.append(sketch)

    marks = read_rulings(connection, reader.tables, reader.source)
    ruling = next((mark.ruling for mark in marks if {mark.first, mark.second} == {a.id, b.id}), None)
    if ruling:
        return f"{'Linked' if ruling == 'same' else 'Not linked'}: an operator marked them {ruling}."
    if originals[0] == originals[1]:
        return f"Linked: both are in the group whose original is {id_text(originals[0])}."
    if excerpt := _excerpt_between(reader, *originals):
        return "Linked, in separate groups: {} is an excerpt of {}.".format(*map(id_text, excerpt))
    if comparison.kind == "different":
        return "Not linked: the verdict is that they are different articles."
    ruled = reader.originals([key for mark in marks for key in mark[:2]])
    if any({ruled.get(first), ruled.get(second)} == {*originals} for first, second, _ in marks):
        return "Not linked, though they match: an operator marked articles of their two groups different."
    if copies := [
        f"{id_text(row.id)} is a copy of {id_text(original)}"
        for row, original in zip((a, b), originals, strict=True)
        if row.id != original
    ]:
        return (
            f"Not linked, though they match: {' and '.join(copies)}. Groups do not chain: an article joins the "
            "earliest original that it matches, and only originals are linked as excerpts."
        )
    if not are_candidates(*sketches):
        return "Not linked, though they match: their sketches overlap too little for a pass to have checked them."
    return (
        "Not linked, though they match: so many articles share their wording that the cap on floods kept them apart, "
        "or a ruling took one out of its group."
    )


def _excerpt_between(reader: Reader, a: Any, b: Any) -> tuple[Any, ...] | None:
    sql = f"SELECT article_id, duplicate_of FROM {reader.table('links')} WHERE article_id IN %s AND duplicate_of IN %s"
    return next(iter(reader.connection.rows(sql, (a, b), (a, b))), None)
