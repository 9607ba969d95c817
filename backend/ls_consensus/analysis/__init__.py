"""A project's result: agreement, gold, annotators and the stopping decision."""
