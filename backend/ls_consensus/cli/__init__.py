"""Arguments, exit codes, terminal tables and progress."""
