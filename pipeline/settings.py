"""Settings: from flags, then GATHER_DEDUP_* variables, then a TOML file, then the defaults here."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from pipeline.model import DedupError, suggestion

_PACKAGE = Path(__file__).parent
# Where `sql/` and `config/` are: a wheel carries them inside the package, and a checkout beside it.
ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent
VARIABLE_PREFIX = "GATHER_DEDUP_"
FILE_SETTINGS = ("ssl_ca", "user_dictionary", "stop_words")

Name = Annotated[str, Meta(min_length=1)]


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """`config/gather-dedup.example.toml` describes each of these."""

    db: str = ""  # Empty means the embedded server.
    password: str = ""
    ssl_ca: str = ""
    table: Name = "articles"
    id_column: Name = "id"
    content_column: Name = "content"
    title_column: str | None = None  # None means `title` if the table has it; empty means no column.
    date_column: str | None = None  # Likewise `published_at`.
    encoding: str = ""
    prefix: Name = "dedup_"
    threshold: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    keywords: Annotated[int, Meta(ge=1, le=1000)] = 20
    user_dictionary: str = ""
    stop_words: str = ""
    threads: Annotated[int, Meta(ge=1, le=256)] | None = None
    cluster: str = ""
    every: str = "30s"
    cron: str = ""

    def __repr__(self) -> str:
        return f"Settings(table={self.table!r}, prefix={self.prefix!r}, ...)"  # Never the password.

    @property
    def thread_count(self) -> int:
        available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.threads or available or 1


class Recipe(NamedTuple):
    """The settings that shape fingerprints, verdicts and measures."""

    threshold: float = Settings().threshold
    keywords: int = Settings().keywords
    user_dictionary: str = ""  # The contents of the file, as workers on other machines cannot open it.
    stop_words: str = ""

    @classmethod
    def of(cls, settings: Settings) -> "Recipe":
        lists = read_optional(settings.user_dictionary), read_optional(settings.stop_words)
        return cls(settings.threshold, settings.keywords, *lists)


_TYPES = {field.name: field.type for field in msgspec.structs.fields(Settings)}
_WANTED = {
    "threshold": "a number between 0 and 1",
    "keywords": "a whole number from 1 to 1000",
    "threads": "a whole number from 1 to 256",
}


def load_settings(config: str | Path | None = None, **flags: Any) -> Settings:
    """The settings in force. A flag of `None` counts as not given."""
    return Settings(**given_settings(config, **flags))


def given_settings(config: str | Path | None = None, **flags: Any) -> dict[str, Any]:
    variables = {
        name.removeprefix(VARIABLE_PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(VARIABLE_PREFIX) and not name.startswith(f"{VARIABLE_PREFIX}TEST_") and value
    }
    named_config = variables.pop("config", None)
    config = config or named_config
    values: dict[str, Any] = {}
    for layer in (
        checked(_read_config(Path(config)) if config else {}, lambda name: f"{name} in {config}"),
        checked(variables, lambda name: VARIABLE_PREFIX + name.upper()),
        checked(flags, lambda name: f"--{name}".replace("_", "-")),
    ):
        if layer.get("every"):
            values.pop("cron", None)
        values |= layer
    return values


def checked(given: Mapping[str, Any], spell: Callable[[str], str] = str) -> dict[str, Any]:
    """Each value in the type of its setting. `spell` names a setting as the user wrote it."""
    if given.get("every") and given.get("cron"):
        raise DedupError(f"Both {spell('every')} and {spell('cron')} are set. Keep one.")
    values = {}
    for name, value in given.items():
        if name not in _TYPES:
            hint = suggestion(name, _TYPES) or f" The settings are {', '.join(_TYPES)}."
            raise DedupError(f"Unknown setting {spell(name)}.{hint}")
        try:
            if value is not None:
                values[name] = msgspec.convert(
                    str(value) if isinstance(value, Path) else value, _TYPES[name], strict=False
                )
        except msgspec.ValidationError:
            raise DedupError(
                f"The value of {spell(name)} will not do. Give {_WANTED.get(name, 'text, such as a name')}."
            ) from None
    return values


def read_optional(path: str | Path) -> str:
    """The text of a file that a setting names, if it names one."""
    try:
        return Path(path).expanduser().read_text("utf-8-sig") if path else ""
    except UnicodeError:
        raise DedupError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise DedupError(f"Cannot read {path}: {error.strerror}.") from None


def _read_config(path: Path) -> dict[str, Any]:
    try:
        values = {name.replace("-", "_"): value for name, value in tomllib.loads(read_optional(path)).items()}
    except tomllib.TOMLDecodeError as error:
        problem = re.sub(r" '.+'", "", str(error))
        raise DedupError(f'{path} is not valid TOML: {problem}. Write each setting as name = "value".') from None
    for name in FILE_SETTINGS:
        if values.get(name) and isinstance(values[name], str):
            values[name] = str(path.parent / Path(values[name]).expanduser())
    return values
