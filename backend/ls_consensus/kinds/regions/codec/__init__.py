"""Result items as regions, and back."""
