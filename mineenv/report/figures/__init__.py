"""A summary's figures: what each shows (`charts`, `curves`), and how Matplotlib draws it."""
