"""Tools for working on the collection."""
