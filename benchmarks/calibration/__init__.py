"""How often a verdict errs, on synthetic data whose truth is known."""
