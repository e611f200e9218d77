"""Environment variables that keep our own processes small, unless the user has set them."""

# Arrow's own allocator holds on to some 40 MB a process.
LEAN_ENVIRONMENT = {"ARROW_DEFAULT_MEMORY_POOL": "system"}
