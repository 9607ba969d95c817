"""Coefficients of agreement and the distances that they use. Nothing here knows a Label Studio tag."""
