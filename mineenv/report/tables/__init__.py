"""The summary's tables, for the terminal, HTML, Markdown and LaTeX alike."""
