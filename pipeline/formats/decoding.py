"""From a file that a user named to its text, in the encoding that they named."""

import codecs
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.model import DedupError

WINDOWS_EURO = "gather_dedup.windows_euro"  # An error handler for `open`: strict, but for one byte.


def _windows_euro(error: UnicodeError) -> tuple[str, int]:
    """Windows writes € in GBK as the byte 0x80, which none of Python's codecs for it knows."""
    if isinstance(error, UnicodeDecodeError) and error.encoding == "gb18030" and error.object[error.start] == 0x80:
        # The last bytes of a file come as one unfinished character, and the decoder does not return to them.
        rest = error.object[error.start + 1 : error.end]
        return "€" + rest.decode(error.encoding, WINDOWS_EURO), error.end
    raise error


codecs.register_error(WINDOWS_EURO, _windows_euro)


def codec_name(encoding: str) -> str:
    """Python's name for an encoding, widened to what MySQL and real files mean by it."""
    try:
        name = codecs.lookup(re.sub(r"(?i)mb[34]$", "", encoding)).name
        b"a".decode(name, "ignore")
    except LookupError:
        raise DedupError(f"Unknown encoding {encoding}. Usual ones are utf-8, gbk, big5 and latin1.") from None
    return {"iso8859-1": "cp1252", "gbk": "gb18030", "gb2312": "gb18030", "big5": "cp950"}.get(name, name)


@contextmanager
def reading(path: str | Path, encoding: str = "") -> Iterator[str]:
    """The codec for a file; and a clear error if reading it goes wrong."""
    codec = codec_name(encoding or "utf-8")
    try:
        yield "utf-8-sig" if codec == "utf-8" else codec
    except UnicodeError:
        cure = "Save it as UTF-8 or, if it holds articles, name its --encoding, such as gbk, big5 or utf-16."
        raise DedupError(f"{path} is not {encoding or 'UTF-8'} text. {cure}") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise DedupError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def read_text(path: str | Path, encoding: str = "", most: int = -1) -> str:
    """A file, or standard input if the path is a dash."""
    source = 0 if path == "-" else Path(path).expanduser()
    with reading(path, encoding) as codec, open(source, encoding=codec, errors=WINDOWS_EURO) as file:  # noqa: PTH123
        return file.read(most)
