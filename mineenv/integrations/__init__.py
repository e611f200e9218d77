"""mineenv inside other tools. Each needs an optional extra."""
