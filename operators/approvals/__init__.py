"""Four eyes: changes that one person asks for and another allows. Higher apps register the kinds."""
