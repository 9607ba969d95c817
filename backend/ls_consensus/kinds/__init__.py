"""What each kind of control means: text, spans, choices, numbers and regions."""
