"""What compiled code needs: numba's settings, ragged arrays and a way to read files."""
