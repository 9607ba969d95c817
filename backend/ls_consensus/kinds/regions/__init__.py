"""Shapes on images, and segments of audio, time series and video."""
