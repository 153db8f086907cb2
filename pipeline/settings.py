"""Settings: from flags, then GATHER_DEDUP_* variables, then a TOML file, then the defaults here."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta

from pipeline.model import DedupError, suggestion, without_passwords

_PACKAGE = Path(__file__).parent
# Where `sql/` and `config/` are: a wheel carries them inside the package, and a checkout beside it.
ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent
VARIABLE_PREFIX = "GATHER_DEDUP_"
FILE_SETTINGS = ("ssl_ca", "user_dictionary", "stop_words")

Name = Annotated[str, Meta(min_length=1)]


class _Reading(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    id_column: Name = "id"
    content_column: Name = "content"
    title_column: str | None = None  # None means `title` if the table has it; empty means no column.
    date_column: str | None = None  # Likewise `published_at`,
    url_column: str | None = None  # `url`
    site_column: str | None = None  # and `site`.
    encoding: str = ""
    where: str = ""


class SourceSettings(_Reading, frozen=True, kw_only=True):
    """How to read one table, or every table that matches a pattern."""

    table: Name = "articles"


class Settings(_Reading, frozen=True, kw_only=True):
    """`config/gather-dedup.example.toml` describes each of these."""

    db: str = ""  # Empty means the embedded server.
    password: str = ""
    ssl_ca: str = ""
    table: Name | tuple[Name, ...] = ()
    sources: tuple[dict[str, Any], ...] = ()
    prefix: Name = "dedup_"
    threshold: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    keywords: Annotated[int, Meta(ge=1, le=1000)] = 20
    user_dictionary: str = ""
    stop_words: str = ""
    threads: Annotated[int, Meta(ge=1, le=256)] | None = None
    cluster: str = ""
    every: str = "30s"
    cron: str = ""
    host: Name = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8080
    token: str = ""
    log_format: Literal["text", "json"] = "text"
    given: frozenset[str] = frozenset()  # No setting, but the names of those that the user gave.

    def __repr__(self) -> str:
        return f"Settings(table={self.table!r}, prefix={self.prefix!r}, ...)"  # Never the password.

    @property
    def source_settings(self) -> list[SourceSettings]:
        """Those of `[[sources]]` and then of `table`. What an entry leaves out comes from the settings around it."""
        tables = [self.table] if isinstance(self.table, str) else self.table
        shared = {name: getattr(self, name) for name in _Reading.__struct_fields__}
        return [
            SourceSettings(**shared | own) for own in [*self.sources, *({"table": name} for name in tables)] or [{}]
        ]

    @property
    def single_source(self) -> SourceSettings:
        """The one that `table` names, with its entry in `[[sources]]` if it has one; or else the only one there is."""
        every = self.source_settings
        named = every[len(self.sources) :] or every
        if len(named) > 1 or "*" in named[0].table:
            raise DedupError("Articles are loaded into one table at a time. Name it with --table.")
        own = next(source for source in every if fnmatchcase(named[0].table, source.table) or source is named[0])
        return msgspec.structs.replace(own, table=named[0].table)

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


_TYPES = {field.name: field.type for field in msgspec.structs.fields(Settings) if field.name != "given"}
_SOURCE_TYPES = {field.name: field.type for field in msgspec.structs.fields(SourceSettings)}
# Kubernetes sets these for each service, so one named gather-dedup or gather-dedup-mysql puts them under our prefix.
_SERVICE_VARIABLE = re.compile(r"\w*(_SERVICE_(HOST|PORT\w*)=|_PORT_\d+_(TCP|UDP|SCTP)|_PORT=(tcp|udp|sctp)://)")
_WANTED = {
    "threshold": "a number between 0 and 1",
    "keywords": "a whole number from 1 to 1000",
    "threads": "a whole number from 1 to 256",
    "port": "a whole number from 0 to 65535",
    "log_format": "text or json",
    "sources": "a [[sources]] section for each table, in the configuration file",
}


def load_settings(config: str | Path | None = None, **flags: Any) -> Settings:
    """The settings in force. A flag of `None` counts as not given."""
    values = given_settings(config, **flags)
    return Settings(**values, given=frozenset(values))


def given_settings(config: str | Path | None = None, **flags: Any) -> dict[str, Any]:
    variables = {
        name.removeprefix(VARIABLE_PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(VARIABLE_PREFIX) and not name.startswith(f"{VARIABLE_PREFIX}TEST_") and value
        if not _SERVICE_VARIABLE.match(f"{name}={value}")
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


def checked(
    given: Mapping[str, Any], spell: Callable[[str], str] = str, types: Mapping[str, Any] = _TYPES
) -> dict[str, Any]:
    """Each value in the type of its setting. `spell` names a setting as the user wrote it."""
    if given.get("every") and given.get("cron"):
        raise DedupError(f"Both {spell('every')} and {spell('cron')} are set. Keep one.")
    values = {}
    for name, value in given.items():
        if name not in types:
            hint = suggestion(name, types) or f" The settings are {', '.join(types)}."
            raise DedupError(f"Unknown setting {spell(name)}.{hint}")
        if name not in ("db", "password", "token", "where", "sources") and without_passwords(str(value)) != str(value):
            raise DedupError(f"The value of {spell(name)} is a URL with a password. A database's URL goes in --db.")
        try:
            if value not in (None, ()):
                values[name] = msgspec.convert(
                    str(value) if isinstance(value, Path) else value, types[name], strict=False
                )
        except msgspec.ValidationError:
            raise DedupError(
                f"The value of {spell(name)} will not do. Give {_WANTED.get(name, 'text, such as a name')}."
            ) from None
    if "sources" in values:
        values["sources"] = tuple(_checked_source(entry, spell("[[sources]]")) for entry in values["sources"])
    return values


def _checked_source(entry: Mapping[str, Any], place: str) -> dict[str, Any]:
    given = {name.replace("-", "_"): value for name, value in entry.items()}
    values = checked(given, lambda name: f"{name} under {place}", _SOURCE_TYPES)
    if "table" not in values:
        raise DedupError(f'An entry of {place} names no table. Add table = "NAME" to it.')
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
