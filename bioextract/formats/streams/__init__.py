"""From the bytes of a file to its lines, JSON values or XML elements, in flat memory."""
