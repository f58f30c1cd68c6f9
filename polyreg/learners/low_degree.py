"""The Low-Degree algorithm: Linial, Mansour and Nisan (1993); O'Donnell's Corollary 5.5(1)."""

from polyreg.cube.basis import Basis
from polyreg.learners.fourier import FourierClassifier


class LowDegreeClassifier(FourierClassifier):
    """`FourierClassifier` on all sets of at most `degree` columns.

    The caller chooses the degree, which the paper derives from the size and depth of a circuit.
    """

    estimates_constant = True

    def __init__(self, degree: int = 2) -> None:
        self.degree = degree

    def basis_for(self, n: int) -> Basis:
        return Basis.up_to(n, self.degree)
