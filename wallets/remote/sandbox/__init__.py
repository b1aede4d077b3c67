"""A wallet as an operator would run it, to try Cutcard against. Its money is play money, in a file of its own."""
