"""Cross-corpus speech emotion research."""
