"""Warnings about an annotator, each with its evidence."""
