"""The environment that keeps the linear algebra libraries to one thread. It must be set before NumPy is imported."""

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
