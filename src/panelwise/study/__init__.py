"""What the columns and samples are, and the design that follows: what may be split, shuffled and compared."""
