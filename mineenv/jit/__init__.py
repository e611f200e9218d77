"""Compiles functions with Numba, and keeps the machine code on disk."""
