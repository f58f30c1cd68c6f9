"""`AutoClassifier`: learn the features too, and choose among methods on held-back examples."""

from polyreg.learners.auto.classifier import AutoClassifier

__all__ = ["AutoClassifier"]
