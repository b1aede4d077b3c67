"""Running inside an operator's site: calls from its origins, and links that show a round."""
