"""Arrays, tables of ratings and intervals, for every kind."""
