"""The chat model: its wire, its failures and its price."""
