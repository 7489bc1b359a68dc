"""Pretrained speech networks, run without padding. They need the `embeddings` extra."""
