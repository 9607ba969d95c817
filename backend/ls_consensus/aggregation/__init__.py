"""Models that turn votes into probabilities. Nothing here knows a Label Studio tag."""
