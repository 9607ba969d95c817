"""A file's bytes as text."""

from typing import NamedTuple

from ls_consensus.errors import InputError

# Unicode, and what spreadsheets on Windows and macOS write. Rarer candidates would win on short files.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "mac-roman"),
    *("cp932", "gb18030", "cp949", "big5hkscs"),
)


class NotTextError(InputError):
    """The bytes are an image, an archive or the like."""


class DecodedText(NamedTuple):
    """Text, and the encoding that it was read in."""

    text: str
    encoding: str

    @property
    def is_guessed(self) -> bool:
        """Whether the encoding is a code page, which the bytes can suggest but not prove."""
        return not self.encoding.lower().startswith(("utf", "ascii")) and not self.text.isascii()


def decode_text(content: bytes, name: str) -> DecodedText:
    """Decode a whole file, which errors call `name`."""
    import chardet

    # By default chardet stops at 200 kB, and would miss a later accent.
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise NotTextError(f"{name} is not a text file ({found['mime_type']}).")
    try:
        return DecodedText(content.decode(found["encoding"]), found["encoding"])
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name} is cut short or damaged at byte {error.start}. Export or copy it again."
        ) from None
