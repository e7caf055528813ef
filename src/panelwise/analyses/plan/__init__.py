"""`plan`: the size of the validation study, and whether more discovery samples would help."""
