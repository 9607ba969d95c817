"""Word alignment and region matching."""
