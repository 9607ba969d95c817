"""Ratings, numbers and dates."""
