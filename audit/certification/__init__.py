"""The certification pack: what a test lab asks for about one rule set. It certifies nothing by itself."""
