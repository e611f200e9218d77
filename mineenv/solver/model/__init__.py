"""What a mechanic's clues, floods, mines and goal mean: for certain, or as samples suggest."""
