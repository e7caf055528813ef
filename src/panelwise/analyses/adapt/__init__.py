"""A saved panel, made fit for another laboratory or platform."""
