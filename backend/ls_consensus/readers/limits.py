"""Bounds on input, well above real use, past which reading is refused."""

MIB = 2**20

MAX_BYTES = 2048 * MIB  # of one file, and of what one archive unpacks to
# Exports pack about 10 to 50 times. A small archive may unpack to FREE_BYTES whatever its ratio.
MAX_RATIO = 300
FREE_BYTES = 128 * MIB
MAX_FILES = 1_000_000  # in one folder or archive
MAX_SOURCES = 500  # exports in one run, each of which is compared with every other
MAX_ARCHIVE_DEPTH = 3
MAX_DEPTH = 100  # of lists and objects in JSON, and of tags in a config
MAX_COLUMNS = 2_000
MAX_CONFIG_BYTES = 16 * MIB
