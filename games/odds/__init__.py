"""The odds of real tables: each rule version's figures, what a card counter makes of it, and their pages."""
