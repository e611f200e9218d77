"""Rules that prove a cell safe or a mine, from one clue up to SAT."""
