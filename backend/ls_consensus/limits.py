"""Bounds on one answer, well above real use, that keep alignment from running for hours."""

MAX_WORDS = 100_000
MAX_REGIONS = 50_000
