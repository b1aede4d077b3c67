"""The odds of real tables: each rule version's figures, a card counter's edge, and their pages."""
