"""Dawid-Skene: each annotator's confusion of labels, learnt by expectation-maximisation."""
