"""The reconciler: compare what we want on the server with what is there, and send the difference."""
