"""A summary as tables, and in each format that a report can have."""
