"""Names some tables in few patterns, so that next month's table is taken up too."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection

# Where a name may give way to a star: after a separator, before a number, or after a year's century.
HEAD_END = re.compile(r"(?<=[_-])|(?<=\D)(?=\d)|(?<=\D20)(?=\d\d)")
TAIL_START = re.compile(r"(?<=.)[_-]")


def fold(names: Collection[str], matches_others: Callable[[str], bool]) -> list[str]:
    members = defaultdict(set)
    for name in names:
        for cut in HEAD_END.finditer(name):
            members[name[: cut.start()] + "*"].add(name)
        for cut in TAIL_START.finditer(name):
            members[name[: name.rfind(".") + 1] + "*" + name[cut.start() :]].add(name)

    def merit(pattern: str) -> tuple[int, int, int, str]:
        """The most tables; then the fewest digits, to outlast the year; then the narrowest."""
        return -len(members[pattern]), sum(map(str.isdigit, pattern)), -len(pattern), pattern

    left, patterns = set(names), []
    for pattern in sorted(members, key=merit):
        if len(members[pattern] & left) > 1 and not matches_others(pattern):
            patterns.append(pattern)
            left -= members[pattern]
    return sorted([*patterns, *left])
