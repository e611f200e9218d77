"""Plays any executable, over lines of text. See docs/programs.md."""
