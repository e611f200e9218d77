"""All that runs of formats 1 and 2 need. It is frozen."""
