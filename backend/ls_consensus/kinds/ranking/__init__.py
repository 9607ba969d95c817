"""Ranker: the items of a list, put in order or sorted into buckets."""
