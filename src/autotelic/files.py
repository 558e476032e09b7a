"""Reading a user's file, as bytes or as text, up to a limit."""

import gzip
import logging
import re
import sys
import zlib
from pathlib import Path

from autotelic.errors import InputError

_ENCODINGS = ("utf-8", "windows-1252", "utf-16le", "utf-16be")
_GARBLED = re.compile("Ã[\xa0-\xbf]|â€")  # How accents and quotes in UTF-8 look in Windows-1252.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # What it warns of is refused here.


def read_bytes(path: Path, megabytes: int) -> bytes:
    """Return what a file or a pipe holds, unpacked if its name ends in `.gz`."""
    content, limit = bytearray(), megabytes * 2**20
    try:
        size = path.stat().st_size
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            while size <= limit and (block := file.read(2**20)):
                content += block
                size = len(content)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", "") or error
        raise InputError(f"{path} can't be read: {reason}") from None
    if size > limit:
        raise InputError(f"{path} is past the limit of {megabytes} MB for such a file")
    return bytes(content)


def read_text(path: Path, megabytes: int) -> str:
    """Return a file that is UTF-8, UTF-16 or Windows-1252, with `\\n` at the ends of its lines."""
    from bs4 import UnicodeDammit

    content = read_bytes(path, megabytes)
    if content.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is a workbook, document or archive: save it as CSV or plain text")
    decoded = UnicodeDammit(content, user_encodings=_ENCODINGS[:2])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding
    guessed = encoding not in _ENCODINGS or decoded.contains_replacement_characters
    if text and (guessed or "\0" in text):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8")
    if encoding == "windows-1252":
        if _GARBLED.search(text):
            raise InputError(f"{path} is UTF-8 only in part: save all of it as UTF-8")
        print(f"{path} is not UTF-8, and is read as Windows-1252.", file=sys.stderr)
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
