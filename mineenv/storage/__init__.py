"""The run folder: its manifest, games and layouts. It knows nothing of experiments."""
