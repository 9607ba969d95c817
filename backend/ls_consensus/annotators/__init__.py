"""Scores and warnings for people and models."""
