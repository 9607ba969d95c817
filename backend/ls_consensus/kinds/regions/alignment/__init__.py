"""Which regions of different people are the same thing."""
