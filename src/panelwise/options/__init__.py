"""Each option is declared once, as a field. The keywords, their docs and the command line are built from these."""
