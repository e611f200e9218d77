"""The one driver of games: an engine, with Turbo and no-guess boards."""
