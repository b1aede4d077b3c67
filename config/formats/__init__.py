"""How Django writes dates and times in the back office."""
