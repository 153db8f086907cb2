"""A catalog with no database behind it, and a judge that says what the test tells it to."""

import numpy as np

from pipeline.group import journal
from pipeline.group.catalog import Catalog
from pipeline.group.index import Askers, Standing, poll, shapes_of, tally
from pipeline.group.links import EXCERPT, unpack
from pipeline.group.outcome import settle
from pipeline.group.rulings import Ruled
from pipeline.group.segment import Segment, entries_of
from pipeline.group.verdicts import Verdicts
from pipeline.model import ArticleKey, Kind
from pipeline.settings import Recipe
from pipeline.text.fingerprint import fingerprint

VERDICT = np.dtype([("kind", "i1"), ("score", "f8"), ("coverage", "f8"), ("second_is_part", "?")])


class Table:
    """Ids stand for dates. `judge` takes two ids, the one with less text first, and gives a `Kind`."""

    def __init__(self, judge=None, likeness=None):
        self.catalog, self.entries, self.asked = Catalog(), [], 0
        self._judge, self._likeness, self._keys, self._published = judge, likeness, [], np.empty(0, np.int32)

    def add(self, articles):
        found, rows = fingerprint(list(articles.values()), Recipe()), np.zeros(len(articles), journal.ROW)
        rows["published"], rows["digest"] = list(articles), found.digests
        rows["size"] = [len(article.content) for article in articles.values()]
        page = journal.Page(list(articles), [], ["t"], [""], rows.tobytes(), shapes_of(found).tobytes())
        self.entries.append(journal.encode(page))
        self.catalog.replay([(len(self.entries), 0, self.entries[-1])])
        self.catalog.sort()
        self._keys += [found.sketches.row(row) for row in range(len(articles))]

    def delete(self, key):
        self.catalog.retire(self._slots([key]))
        self.catalog.sort()

    def search(self, slots, first_new):
        standing = Standing.of(self.catalog)
        askers = Askers(slots, standing.times[slots], standing.shapes[slots], first_new)
        asked, segment = self._entries(slots), Segment.of(self._entries(range(len(self._keys))), 0)
        held = segment.holding(np.unique(asked >> np.uint64(32)).astype(np.uint32))
        return tally([poll(asked, held, askers, standing)], askers, standing)

    def settle(self, same=(), different=()):
        """Each copy's original, and the excerpts' links."""
        catalog, ruled = (
            self.catalog,
            Ruled(*(self._slots(np.ravel(pairs).tolist()).reshape(-1, 2) for pairs in (same, different))),
        )
        self.outcome = settle(catalog, self._published, ruled, self.search, Verdicts(self._verdicts), self._likenesses)
        self.entries += self.outcome.entries(np.empty(0, np.int32))
        self._published = catalog.leaders.copy()
        copies, (parts, wholes, roles) = (
            catalog.by_key[catalog.originals[catalog.by_key] != catalog.by_key],
            unpack(catalog.links),
        )
        excerpts = zip(catalog.ids_of(parts[roles == EXCERPT]), catalog.ids_of(wholes[roles == EXCERPT]), strict=True)
        return dict(zip(catalog.ids_of(copies), catalog.ids_of(catalog.originals[copies]), strict=True)), sorted(
            excerpts
        )

    def _slots(self, ids):
        return np.array([self.catalog.find(ArticleKey("t", key)) for key in ids], int)

    def _entries(self, slots):
        keys = [self._keys[slot] for slot in slots]
        return np.sort(entries_of(np.concatenate(keys), np.arange(len(keys)), list(map(len, keys))))

    def _verdicts(self, firsts, seconds):
        self.asked += len(firsts)
        sizes, ids, verdicts = self.catalog.rows["size"], self.catalog.ids, []
        for pair in zip(firsts.tolist(), seconds.tolist(), strict=True):
            part, whole = sorted(pair, key=lambda slot: (sizes[slot], ids[slot]))
            kind = self._judge(ids[part], ids[whole])
            verdicts.append((kind.number, 1, 1, part == pair[1] and kind in (Kind.EXCERPT, Kind.TRUNCATED)))
        return np.array(verdicts, VERDICT)

    def _likenesses(self, firsts, seconds):
        verdicts, pairs = (
            self._verdicts(firsts, seconds),
            zip(self.catalog.ids_of(firsts), self.catalog.ids_of(seconds), strict=True),
        )
        closeness = [self._likeness(*pair) if self._likeness else 1 for pair in pairs]
        return np.where((verdicts["kind"] == Kind.DIFFERENT.number) | verdicts["second_is_part"], -1, closeness)
