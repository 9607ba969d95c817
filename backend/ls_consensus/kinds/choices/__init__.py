"""Choices, taxonomies and pairwise comparisons."""
