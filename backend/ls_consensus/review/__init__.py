"""Where the answers differ, for a reviewer to settle."""
