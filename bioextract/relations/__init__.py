"""Relations between two mentions, and the pair reader that events share."""
