"""What the tests stand on: real servers, API clients and a way to know the cards."""
