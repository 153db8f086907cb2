"""Writes a configuration file: the commented example, with some of its settings filled in."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.model import DedupError
from pipeline.settings import FILE_SETTINGS, ROOT, Settings


class Section(NamedTuple):
    """The settings of some tables."""

    tables: Sequence[str]
    values: Mapping[str, str]
    likely_filter: str  # It stays a comment, as only the user knows what a flag means.


def write_config(path: Path, settings: Settings, url: str, sections: Sequence[Section]) -> None:
    """The example has no line for the password or the token, so neither is written."""
    values = {name: getattr(settings, name) for name in settings.given - {"table"}} | ({"db": url} if url else {})
    values |= {name: str(Path(values[name]).expanduser().resolve()) for name in FILE_SETTINGS if values.get(name)}
    lines = {name: _line(name, value) for name, value in values.items()}
    if sections[1:]:
        entries = [_lines(section._replace(tables=[table])) for section in sections for table in section.tables]
    else:
        entries, lines = [], lines | _lines(sections[0])
    example = (ROOT / "config" / "gather-dedup.example.toml").read_text("utf-8")
    text = re.sub(r"(?m)^# (\w+) = .*", lambda line: lines.get(line[1], line[0]), example)
    text += "".join("\n".join(["", "[[sources]]", *entry.values(), ""]) for entry in entries)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise DedupError(f"Cannot write {path}: {error.strerror}. Name another file with --output.") from None


def _lines(section: Section) -> dict[str, str]:
    tables, values, likely_filter = section
    lines = {
        name: _line(name, value) for name, value in {"table": tables if tables[1:] else tables[0], **values}.items()
    }
    return lines | ({"where": f"# {_line('where', likely_filter)}"} if likely_filter else {})


def _line(name: str, value: Any) -> str:
    return f"{name} = {json.dumps(value, ensure_ascii=False)}"
