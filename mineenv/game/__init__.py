"""Rules, boards, mechanics and what a player sees. Knows nothing of Gymnasium or agents."""
