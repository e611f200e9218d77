"""Statistics, tables, figures and HTML, from stored games."""
