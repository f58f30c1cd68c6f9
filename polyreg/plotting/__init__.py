"""The house style and the kinds of figure."""
