"""The chat model: the vendor's client inside a journalled step, its failures and its price."""
