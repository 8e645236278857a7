"""Findings as HTML, tables and charts: for pages, the terminal, notebooks and the report's one file."""
