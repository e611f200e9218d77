"""The plain engine: plays any mechanic in Python, by asking its parts."""
