"""The HTTP server: its routes, and what it lets in."""
