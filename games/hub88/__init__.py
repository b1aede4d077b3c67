"""The Hub88 aggregator: the wallet calls that Cutcard makes (`protocols`), and the routes that Hub88 calls."""
