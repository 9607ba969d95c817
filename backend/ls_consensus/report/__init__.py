"""A result as HTML, CSV and JSON files."""
