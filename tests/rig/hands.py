"""Whole rounds at a private table, for tests that care only how they end."""

# For `cards`: the player stands on 20 against 17 to 19, or on 17 or 18 against 20.
WIN, LOSE = "T T T 789", "T T 78 T"


def play(player, amount=100, cards=None):
    assert player.bet(amount, cards=cards).ok
    return player.finish()
