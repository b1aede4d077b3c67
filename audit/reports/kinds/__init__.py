"""The reports themselves: for each, its columns and where its rows come from."""
