"""Plays an experiment, and adds its games to a run."""
