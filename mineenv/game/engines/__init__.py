"""The engines, and the arrays and the dealing of mines that they share."""
