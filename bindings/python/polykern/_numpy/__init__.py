"""NumPy's functions beyond the array API standard, as formulas over the extension module's."""
