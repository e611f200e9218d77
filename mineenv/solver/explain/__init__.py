"""Puts proofs into words, and judges moves."""
