"""Proofs for a dealer, under any clue with a table.

A dealer knows the layout, so it never counts layouts, as a player's solver must. A safe cell is
proved unless a search finds another layout, near the true one, that has a mine there.
"""
