"""Findings in, Plotly figures out."""
