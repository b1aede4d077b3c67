"""From what a complaint holds to the rounds that it may mean."""
