"""Specs, options and the loading of users' classes, for agents and mechanics alike."""
