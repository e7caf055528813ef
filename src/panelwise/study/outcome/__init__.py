"""From the columns that the user names to a coded outcome."""
