"""The one driver of games: an engine, with Turbo, no-guess boards and puzzles."""
