"""Transcripts: aligned word by word, and assembled from the best of each."""
