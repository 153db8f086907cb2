"""From HTML, Markdown or escaped text to plain text. Text that is none of them comes back as the same object."""

import html
import re

from pipeline.text.page import Page, read_html

# A name in angle brackets proves nothing: wires write <ACME> or <BR>, and a column may mention <script> and </script>.
_HTML = re.compile(
    r"""<(?: /(?!(?<=[^;}>)\s]\ </)(?:script|style))[a-z][\w:-]*+\s*+>
           | (?-i:(?<!\ <)|(?=[a-z]))(?:br|p|hr|div|li)\s*+/?>
           | !doctype\s | !-- | !\[CDATA\[
           | [a-z][\w:-]*+\s++[\w:-]++\s*+=\s*+["']
           | (?:img|p|div|span|font|table)\s++[\w-]++= )""",
    re.I | re.A | re.X,
)
# Pages often leave the semicolon off &nbsp, but "R&reg" or "?a=1&copy=2" is no entity.
_ENTITY = re.compile(r"&(?:amp;)*+(#\d{1,7};?|#[xX][\da-fA-F]{1,6};?|nbsp;?|\w{2,31};|(?<=;))", re.A)
_ESCAPE = re.compile(r"""\\(?:u([\da-fA-F]{4})|([nrt"'/\\]))""")
_SIGN_OF_ESCAPES = re.compile(r"""\\(?:u[\da-fA-F]{4}|n(?![a-z])|r\\n|")|[.。]\\n|<\\/""")
_ADDRESS = r"\((?:[^()\s]|\([^()\s]*+\))*+(?:\s++\"[^\"\n]*+\")?\)"
_MARKDOWN_IMAGE = re.compile(rf"!\[[^\[\]\n]*+\]{_ADDRESS}")
_MARKDOWN_LINK = re.compile(rf"\[([^\[\]\n]*+)\](?=\([^()\s]*?[/#]|\(\w+\.[a-z]){_ADDRESS}")
_MARKDOWN_SIGNS = re.compile(r"^(?:#{1,6} |\[[^\[\]\n]++\]: ++http\S++)|\*\*(?=\w)|(?<=\S)\*\*", re.M)


def plain_text(text: str) -> Page:
    """Each step is behind a search for one character, which takes next to no time."""
    # A page's scripts have escapes of their own, but an escaped page has no bare quotes.
    if "\\" in text and '="' not in text and _SIGN_OF_ESCAPES.search(text):
        text = _without_backslashes(text)
    is_html = "<" in text and _HTML.search(text)
    if not is_html and "&" in text:
        text = without_entities(text)
        is_html = _HTML.search(text)
    title = ""
    if is_html:
        text, title = read_html(text)
        text = without_entities(text)  # Those that were escaped twice.
    if ("]" in text and ("](" in text or "]: " in text)) or ("*" in text and "**" in text) or text[:1] == "#":
        text = _MARKDOWN_SIGNS.sub("", _MARKDOWN_LINK.sub(r"\1", _MARKDOWN_IMAGE.sub("", text)))
    return text, title


def without_entities(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text) if "&" in text else text


def _without_backslashes(text: str) -> str:
    spaces = {"n": "\n", "r": "\r", "t": "\t"}
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else spaces.get(escape[2], escape[2]), text)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")  # Joins surrogate pairs.
