"""A summary's figures."""
