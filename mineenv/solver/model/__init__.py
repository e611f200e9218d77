"""What a mechanic's clues, floods, mines and goal mean, as found by probing it."""
