"""The forms and results of the page “Test a model”."""
