"""What each kind of control means, a folder each, and what they share."""
