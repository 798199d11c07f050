"""Campaigns: scheduled sequences of trials, with the moves between them."""
