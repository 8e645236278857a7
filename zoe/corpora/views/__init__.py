"""A corpus as another kind of records than its own. Each keeps the id of the record that it is made from."""
