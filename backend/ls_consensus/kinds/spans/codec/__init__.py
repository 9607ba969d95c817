"""Result items as spans, and back."""
