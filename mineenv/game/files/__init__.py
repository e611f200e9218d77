"""Board files: layouts and positions."""
