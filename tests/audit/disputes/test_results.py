"""Every result says why, on each page and in the letter."""

from django.urls import reverse

from tests.rig import scenes


def test_a_21_that_lost_to_a_blackjack_says_so_everywhere(casino, dispute_on, officer, letter):
    casino.add_table("no-peek", {"preset": "european", "peek": "never"})
    anna = casino.seat("anna", "no-peek")
    assert anna.bet(cards="5 T 6 A T").ok and anna.decide("hit").ok
    dispute = dispute_on(scenes.scene_of(anna))
    bet = dispute.bets.get()

    why = "The dealer has blackjack (21 with the first two cards), which beats any other 21."
    for page in (dispute, bet, bet.round, f"{reverse('admin:find_round')}?player=anna"):
        assert why in officer.read(page), page
    for text in (officer.read(dispute), officer.read(bet.round), letter(dispute)):
        assert "Dealer Blackjack" in text and "Dealer 21" not in text
    assert why in letter(dispute).partition("Step by step")[0]
    assert "Il mazziere ha blackjack" in letter(dispute, "it") and "Krupjē ir acīte" in letter(dispute, "lv")


def test_each_round_of_a_streak_says_why(streak, letter):
    listed = letter(streak).partition("The rounds Time")[2].partition("Round of")[0]
    assert (listed.count("The dealer's 20 beats"), listed.count("The player's 20 beats")) == (2, 1)
