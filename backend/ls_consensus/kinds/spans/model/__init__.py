"""The chance that each marked span is true."""
