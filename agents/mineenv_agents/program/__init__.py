"""Plays any executable, over lines of text. See docs/guides/programs.md."""
