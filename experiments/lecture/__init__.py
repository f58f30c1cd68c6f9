"""O'Donnell, Learning under the uniform distribution (lecture 8, 2005)."""
