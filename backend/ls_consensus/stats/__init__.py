"""Agreement coefficients, intervals and annotator models."""
