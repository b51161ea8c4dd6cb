"""One module per file format. The same readers serve run, score, convert and train."""
