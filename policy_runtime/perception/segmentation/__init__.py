"""Initial masks of the object and the socket, from an operator's prompts or from geometry."""
