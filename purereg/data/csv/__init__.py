"""From a file of text to a Table. Start reading at `reader`."""
