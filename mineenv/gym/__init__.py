"""The single and the vector Gymnasium environment, and rendering."""
