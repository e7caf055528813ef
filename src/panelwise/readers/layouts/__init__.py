"""The ways in which tables are laid out, each read by one mechanism, whichever vendor wrote it."""
