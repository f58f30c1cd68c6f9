"""Concept classes: draw a concept, evaluate it, find the best in the class."""
