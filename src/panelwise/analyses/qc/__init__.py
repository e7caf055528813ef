"""`qc`: the quality of the samples, before any question is asked."""
