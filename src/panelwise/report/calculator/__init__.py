"""calculator.xlsx: a linear panel as live formulas, which give the same score and call as `predict`."""
