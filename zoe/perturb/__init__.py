"""Records in, changed records out. A changed record keeps its parent's id and label."""
