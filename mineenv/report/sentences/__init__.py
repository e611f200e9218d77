"""The sentences that `findings` puts together."""
