"""Pull, write back and connect: the only place that talks to the server."""
