"""A saved panel applied to new samples."""
