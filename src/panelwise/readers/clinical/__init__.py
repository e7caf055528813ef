"""Tables that describe the samples, and how they are joined to the data."""
