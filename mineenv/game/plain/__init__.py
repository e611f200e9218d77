"""One game in pure Python, which asks the mechanic's parts. The same source runs in the sandbox."""
