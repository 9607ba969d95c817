"""From clusters of regions to the gold."""
