"""The files in `sql/` and `config/`, which a wheel carries inside the package and a checkout keeps beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent
