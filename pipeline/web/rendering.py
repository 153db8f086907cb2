"""The templates, and their wording in each language."""

import re
import tomllib
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pipeline.metrics import strength
from pipeline.text.dates import is_timed

FOLDER = Path(__file__).parent
LANGUAGES = ("en", "zh")
PHRASES: dict[str, list[str]] = tomllib.loads((FOLDER / "phrases.toml").read_text("utf-8"))

# Control characters, and those with which one title could reverse the writing around it.
_UNSAFE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def render(template: str, language: str, **values: Any) -> str:
    return _UNSAFE.sub("", _environment(language).get_template(f"{template}.html").render(values))


def address(path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


@cache
def _environment(language: str) -> Environment:
    def say(phrase: str, **values: object) -> str:
        return PHRASES[phrase][LANGUAGES.index(language)].format(**values)

    def when(moment: datetime | None) -> str:
        return moment.isoformat(" ")[: 16 if is_timed(moment) else 10] if moment else say("undated")

    environment = Environment(
        loader=FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"say": say, "language": language, "address": address}
    environment.filters |= {"when": when, "commas": "{:,}".format, "percent": "{:.1%}".format, "strength": strength}
    environment.tests["web_address"] = lambda url: url.lower().startswith(("http://", "https://"))
    return environment
