"""Chat: the messages of a conversation, to which per-message answers are tied."""
