"""Label Studio's brush format. Its codec is in the SDK, which takes seconds to import."""

import zlib
from typing import Any

import numpy as np

from ls_consensus.align.outlines import Mask, Outline, Pixels
from ls_consensus.errors import BadAnswerError, LimitError

MAX_PIXELS = 100_000_000
_CHANNELS = 4


def decode_mask(rle: Any, width: int, height: int) -> Pixels:
    if width * height > MAX_PIXELS:
        raise LimitError(f"A mask of {width} by {height} is past the limit of {MAX_PIXELS:,} pixels")
    try:
        packed = bytes(rle if isinstance(rle, list) else ())
        # The codec allocates whatever length the first four bytes claim.
        if int.from_bytes(packed[:4]) != width * height * _CHANNELS:
            raise ValueError
        from label_studio_sdk.converter.brush import decode_rle

        alpha = decode_rle(list(packed)).reshape(height, width, _CHANNELS)[:, :, 3]
    except (TypeError, ValueError):
        raise BadAnswerError(f"A mask's rle is not that of an image of {width} by {height}") from None
    # The brush has soft edges, and older editors paint half transparent.
    pixels: Pixels = alpha > alpha.max() // 2
    return pixels


def encode_mask(pixels: Pixels) -> list[int]:
    from label_studio_sdk.converter.brush import mask2rle

    return [int(byte) for byte in mask2rle(pixels.astype(np.uint8) * 255)]


def mask_numbers(outline: Outline) -> tuple[float, ...]:
    """Numbers that tell masks apart, and sort them by place."""
    assert isinstance(outline.form, Mask)
    return *outline[:5], zlib.crc32(outline.form.pixels.tobytes())
