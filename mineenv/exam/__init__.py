"""New rules drawn from a seed, and the exam that agents sit under them."""
