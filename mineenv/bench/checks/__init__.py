"""Checks of users' agents and rules."""
