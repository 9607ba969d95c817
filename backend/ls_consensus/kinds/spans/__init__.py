"""Labelled spans of text, HTML and paragraphs, and the relations between them."""
