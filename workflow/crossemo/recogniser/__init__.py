"""The model to take away, and its use on new recordings."""
