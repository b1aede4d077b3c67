"""What every PDF is built from: one typeface, one page, and blocks that take any text as text."""
