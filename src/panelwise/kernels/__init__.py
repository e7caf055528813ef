"""Free functions on plain arrays. They know no names, files or options.

A matrix called ``X`` has samples in rows. One called ``columns`` is its C-contiguous transpose, so that each
feature's values are adjacent in memory. Throughout, `n` counts samples, and `p` (or `m`, for a subset) features.
A "mask" is a boolean row that says which samples a subsample holds.
"""
