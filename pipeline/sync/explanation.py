"""Why two stored articles are linked, or why they are not."""

from pipeline.db.source.table import SourceRow
from pipeline.db.store.reader import Entry, Reader
from pipeline.group.catalog import Catalog, published_of
from pipeline.group.index import are_candidates
from pipeline.judge.comparison import Comparison, accept
from pipeline.model import ArticleKey, Kind, Status
from pipeline.settings import Recipe
from pipeline.text.fingerprint import fingerprint


def explain_link(
    reader: Reader, catalog: Catalog, rows: list[tuple[ArticleKey, SourceRow]], comparison: Comparison
) -> str:
    """What the result tables say of the two, and the cause wherever that does not follow from the verdict."""
    spell, entries = reader.sources.spell, reader.entries(key for key, _ in rows)
    for key, row in rows:
        slot = catalog.find(key)
        if key not in entries or (slot is not None and catalog.rows["checksum"][slot] != row.checksum):
            return f"Article {spell(key)} is new or has changed, and awaits the next pass."
        if entries[key].status is not Status.OK:
            return f"Not linked: article {spell(key)} was not compared, as its status is {entries[key].status}."
    a, b = (entries[key] for key, _ in rows)
    rulings = [stored.ruling for stored in reader.rulings() if stored.holds and stored.ruling.second]
    for word, first, second, _ in rulings:
        if {first, second} == {a.key, b.key}:
            return f"{'Linked' if word == 'same' else 'Not linked'}: an operator marked them {word}."
    if a.original == b.original:
        return f"Linked: both are in the group whose original is {spell(a.original)}."
    for relative in reader.relatives(a.key):
        if relative.entry.original == b.original and relative.link:
            return "Linked, in separate groups: {} is an excerpt of {}.".format(*map(spell, relative.link[:2]))
    if comparison.kind == Kind.DIFFERENT:
        return "Not linked: the verdict is that they are different articles."
    ruled = reader.entries(key for ruling in rulings for key in (ruling.first, ruling.second) if key)
    groups = [{ruled[key].original for key in (ruling.first, ruling.second) if key in ruled} for ruling in rulings]
    if {a.original, b.original} in groups:
        return "Not linked, though they match: an operator marked articles of their two groups different."
    cause = _cause(reader, bool(catalog.ids), [a, b], [row for _, row in rows], comparison)
    return f"Not linked, though they match: {cause}."


def _cause(
    reader: Reader, is_current: bool, entries: list[Entry], rows: list[SourceRow], comparison: Comparison
) -> str:
    spell, threshold = reader.sources.spell, reader.require_results().settings["threshold"]
    if comparison.score < threshold:
        return f"the results were made with a threshold of {threshold}"
    if not is_current:
        return "the results were made by another version of gather-dedup, and the next pass will judge them again"
    if copies := [
        f"{spell(entry.key)} is a copy of {spell(entry.original)}" for entry in entries if entry.key != entry.original
    ]:
        return f"{' and '.join(copies)}. Groups do not chain: an article joins the earliest original that it matches"
    articles = [accept(row.article) for row in rows]
    if not are_candidates(fingerprint(articles, Recipe.of(reader.settings)), published_of(articles)):
        return "their fingerprints are too far apart for a pass to have checked them"
    return "the cap on floods kept them apart, or a ruling took one out of its group"
