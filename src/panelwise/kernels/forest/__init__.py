"""Growing a random forest. Its trees equal scikit-learn's, which the papers' tables rest on.

That takes the same random draws. For a number it also takes the same rounding: in a small node many features make the
same split, and the last bit of a sum decides which is used. So the order of the samples in each sum matters.

numba notices a change only in the file of the kernel that is called. After an edit here, touch `growth.py` too.
"""
