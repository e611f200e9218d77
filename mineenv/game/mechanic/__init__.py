"""A mechanic: its slots, its parts, and the ways to write one down."""
