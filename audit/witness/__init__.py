"""What a regulator runs to keep an outside copy of the log's checkpoint. It needs no framework and no database."""
