"""The search for new mechanics that reward skill. See docs/guides/search.md."""
