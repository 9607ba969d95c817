"""Which spans of different people compete for one place."""
