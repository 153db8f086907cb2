"""Writes a configuration file: the commented example, with some of its settings filled in."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.model import DedupError
from pipeline.settings import ROOT


def write_config(path: Path, values: Mapping[str, Any]) -> None:
    def fill(line: re.Match[str]) -> str:
        name = line[1]
        return f"{name} = {json.dumps(values[name], ensure_ascii=False)}" if name in values else line[0]

    example = (ROOT / "config" / "gather-dedup.example.toml").read_text("utf-8")
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(re.sub(r"(?m)^# (\w+) = .*", fill, example))
    except OSError as error:
        raise DedupError(f"Cannot write {path}: {error.strerror}. Name another file with --output.") from None
