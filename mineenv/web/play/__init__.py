"""Live games on the page, and their settings."""
