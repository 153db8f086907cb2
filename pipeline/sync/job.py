"""What every task is told."""

from typing import NamedTuple

from pipeline.db.server.database import Database
from pipeline.db.source.sources import Sources
from pipeline.settings import Recipe
from pipeline.sync.spool import Spool


class Job(NamedTuple):
    database: Database
    sources: Sources
    recipe: Recipe
    junk: frozenset[int] = frozenset()  # Digests of the bodies that are ruled to be no article.
    spool: Spool | None = None  # Workers on other machines have none.
