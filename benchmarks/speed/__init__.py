"""ZOE's speed beside the usual way's, on one machine and in one run: `make bench`."""
