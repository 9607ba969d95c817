"""Bounds well above real use. Those on one answer keep alignment from running for hours."""

MAX_WORDS = 100_000
MAX_REGIONS = 50_000
LARGEST_ID = 2**63 - 1  # that a database holds
