"""What every layer uses: errors, files, notices, the clock and memory."""
