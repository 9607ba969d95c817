"""Text typed in boxes and segments."""
