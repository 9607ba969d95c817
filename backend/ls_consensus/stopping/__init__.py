"""Whether a task is done, needs more annotators or needs a review."""
