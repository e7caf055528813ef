import numpy as np
import pandas as pd

from panelwise.dataset import as_numbers, to_floats

HASH = "12e3000000000abc0123456789abcdef"


def test_only_numbers_become_floats():
    others = [HASH, "62_1", "", "1,5", "0x10", None, pd.NA, 10**400, [1]]
    found = to_floats([" 1.5", *others, "-2e3", 7, "1e3000000000"])
    np.testing.assert_array_equal(found, [1.5, *[np.nan] * len(others), -2000, 7, np.inf])


def test_an_id_that_starts_like_a_huge_number_is_text(read, refusal, save):
    path = save([["sample_id", "kit", "age", "IL6"], [HASH, HASH, 50, 1], ["b", "other", 60, 2]])
    data = read(path, where=f"kit={HASH}")
    assert list(data.samples.index) == [HASH]
    assert as_numbers(data.samples["kit"]) is None
    assert "needs a number" in refusal(path, where=f"age>{HASH}")
