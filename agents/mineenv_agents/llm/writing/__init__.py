"""How a model comes to write an adaptation: the prompt, the practice games and the feedback."""
