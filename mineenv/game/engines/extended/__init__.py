"""The extended kernel: every built-in clue, behaviour and goal, with damage and a limit on flags.

It is apart from the classic kernel, so that classic games neither compile it nor pay for its tests.
"""
