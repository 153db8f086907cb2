"""What compiled code needs: numba's settings and ragged arrays."""
