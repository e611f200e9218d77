"""Stored runs on the page."""
