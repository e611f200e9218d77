"""Each cell's chance of a mine, by counting the layouts that fit the clues."""
