"""Brings a catalog up to what has been published."""

from pipeline.db.store.journal import Journal
from pipeline.db.store.state import State
from pipeline.group.catalog import Catalog
from pipeline.kernels.memory import return_freed_memory


def follow_journal(journal: Journal, state: State, kept: Catalog | None) -> Catalog:
    """A catalog that was kept is used again, unless the results were rebuilt or restored from a backup since."""
    catalog = (
        kept
        if kept and kept.edition == state.edition and _is_in(journal, state, kept)
        else Catalog(state.edition, state.base_entry)
    )
    if catalog.last_entry < state.last_entry:
        catalog.replay(journal.read(catalog.last_entry, state.last_entry))
        if catalog is not kept:
            return_freed_memory()
        catalog.sort()
    return catalog


def _is_in(journal: Journal, state: State, catalog: Catalog) -> bool:
    if catalog.last_entry == state.base_entry:
        return True
    return catalog.last_entry <= state.last_entry and journal.token_of(catalog.last_entry) == catalog.last_token
