"""The calibrated method. `docs/methods.md` gives its formulas and its reasons."""
