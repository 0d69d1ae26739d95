"""Keeping NumPy to one thread. This has to be in the environment before NumPy loads."""

# NumPy's wheels use OpenBLAS on Linux and Accelerate on a Mac, and conda's may use MKL. Each reads its own variable.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "MKL_NUM_THREADS"), "1")
