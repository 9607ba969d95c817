"""Boxes that follow objects through a video."""
