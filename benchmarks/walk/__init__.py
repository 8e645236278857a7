"""A seeded random walk through the app, in Chromium."""
