"""The ML backend: routes, settings, store and worker."""
