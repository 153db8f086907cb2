"""One web page about the results. It needs no network and no script, and its size does not grow with the table."""

import hashlib
import os
from base64 import b64encode
from itertools import islice
from pathlib import Path

from markupsafe import Markup

from pipeline.db.store import figures
from pipeline.db.store.reader import Reader
from pipeline.db.store.runs import now
from pipeline.model import DedupError
from pipeline.web import exhibits
from pipeline.web.rendering import FOLDER, render
from pipeline.web.review import Rulings, awaiting
from pipeline.web.timeline import timeline

GROUPS, MEMBERS = 20, 500
DOUBTFUL_MERGES = 30
RULINGS = 200
ROOM = 4000  # Characters of each text.


def write_report(reader: Reader, path: Path, language: str | None = None) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise DedupError(f"{path} is not the name of a web page. End it in .html.")
    rulings, style = Rulings(reader), (FOLDER / "static/page.css").read_text("utf-8")
    doubtful = islice(awaiting(reader, figures.doubtful_merges(reader), rulings), DOUBTFUL_MERGES)
    groups = (exhibits.group(reader, original, rulings, MEMBERS) for original, _ in reader.groups(GROUPS))
    page = render(
        "report",
        language or _language_of_locale(),
        style=Markup(style),
        style_hash=b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        source=exhibits.source_names(reader),
        written_at=now(),
        counts=reader.require_results().counts,
        timeline=timeline(figures.articles_by_day(reader)),
        sizes=figures.group_sizes(reader),
        estimate=rulings.estimate(),
        doubts=(exhibits.stored_pair(reader, link.target, link.copy, ROOM) for link in doubtful),
        groups=((group, _least_alike(reader, group)) for group in groups),
        decisions=exhibits.decisions(reader, rulings.all[::-1][:RULINGS]),
        ruling_count=len(rulings.all),
    )
    try:
        path.write_text(page, "utf-8")
    except OSError as error:
        raise DedupError(f"Cannot write {path}: {error.strerror}.") from None


def _least_alike(reader: Reader, group: exhibits.Group) -> exhibits.Pair | None:
    if len(group.members) < 2:  # A pass has just broken it up.
        return None
    copy = min(group.members[1:], key=lambda member: member.link.score if member.link else 1)
    return exhibits.pair(reader, group.members[0].card, copy.card, ROOM)


def _language_of_locale() -> str:
    locale = os.environ.get("LC_ALL") or os.environ.get("LC_MESSAGES") or os.environ.get("LANG", "")
    return "zh" if locale.startswith("zh") else "en"
