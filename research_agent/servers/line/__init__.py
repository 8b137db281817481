"""The LINE bot: `webhook` fills the `mailbox`, `answers` works through it, and `delivery` empties it."""
