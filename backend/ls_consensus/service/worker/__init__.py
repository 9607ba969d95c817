"""The one writer: a process of its own, so that analysis never slows a webhook."""
