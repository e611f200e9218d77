"""Turns stored runs into samples, with no game twice and no two agents as one."""
