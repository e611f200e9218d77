"""Plays a run's games: in this process, in supervised worker processes, or on Dask."""
