"""Which samples come from one patient, or were seen before."""
