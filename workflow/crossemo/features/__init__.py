"""Feature sets, by name."""
