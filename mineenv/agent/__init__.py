"""What an agent is: its base classes, lifecycle, random streams and registry."""
