"""What counts as the method. Results that another method made are worked out again by the next pass."""

import hashlib
import unicodedata
from functools import cache
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
LIBRARIES = ("jieba", "opencc", "python-dateutil", "selectolax")  # Their tables shape the text.
OTHER_FILES = ("metrics.py", "model.py", "db/source/table.py", "sync/columns.py", "sync/reading.py")


@cache
def method() -> str:
    """A digest of the code and the weights that fingerprint, judge and group, and of the tables that they use."""
    files = [file for layer in ("text", "judge", "group") for file in sorted((PACKAGE / layer).glob("*.*"))]
    files += [file for name in OTHER_FILES for file in PACKAGE.glob(name)]
    versions = repr([unicodedata.unidata_version, *map(version, LIBRARIES)])
    return hashlib.sha256(b"".join([versions.encode(), *map(Path.read_bytes, files)])).hexdigest()[:16]
