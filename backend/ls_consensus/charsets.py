"""A file's bytes as text."""

from typing import NamedTuple

from ls_consensus.errors import InputError


class NotTextError(InputError):
    """The bytes are an image, an archive or the like."""


class DecodedText(NamedTuple):
    """Text, and the encoding that it was read in."""

    text: str
    encoding: str


def decode_text(content: bytes, name: str) -> DecodedText:
    """Decode a whole file, which errors call `name`."""
    import chardet

    # By default chardet stops at 200 kB, and would miss a later accent.
    found = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=False)
    if found["encoding"] is None:
        raise NotTextError(f"{name} is not a text file ({found['mime_type']}).")
    try:
        return DecodedText(content.decode(found["encoding"]), found["encoding"])
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name} is cut short or damaged at byte {error.start}. Export or copy it again."
        ) from None
