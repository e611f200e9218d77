"""Layouts, positions, mechanic files and archives."""
