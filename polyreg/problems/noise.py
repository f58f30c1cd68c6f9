"""The two kinds of noise model, and random label noise.

Random label noise flips no label with a probability above 1/2, so no function errs less than the
planted concept. If that concept is in the class, opt is therefore the mean flip rate.
"""

from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

import numpy as np

from polyreg.checks import number_between, whole_number
from polyreg.cube.bits import Bits, Floats
from polyreg.errors import InputError
from polyreg.problems.problem import NO_FLIPS, Flips, Outliers, Problem
from polyreg.problems.read_only import refusing_writes


@runtime_checkable
class Noise(Protocol):
    """A model of label noise: any object with a `flips` method. It need not subclass this one.

    Examples
    --------
    >>> class OneSidedNoise:
    ...     def flips(self, clean, rng):
    ...         return Flips(lambda points: 0.1 * clean.concept(points))
    >>> isinstance(OneSidedNoise(), Noise)
    True
    """

    def flips(self, clean: Problem, rng: np.random.Generator) -> Flips:
        """Choose the probability with which each point's label is flipped.

        Parameters
        ----------
        clean : Problem
            The problem without noise. It has `n`, `concept`, `concept_class` and `marginal`.
        rng : numpy.random.Generator

        Returns
        -------
        Flips
        """


@runtime_checkable
class OutlierNoise(Protocol):
    """A model of malicious noise: any object with an `outliers` method. It may have `flips` too.

    Examples
    --------
    >>> from polyreg.problems.marginals import Product
    >>> class MostlyOnes:
    ...     def outliers(self, clean, rng):
    ...         return Outliers(0.1, Product(clean.n, 0.9), lambda X: 1 - clean.concept(X))
    >>> isinstance(MostlyOnes(), OutlierNoise)
    True
    """

    def outliers(self, clean: Problem, rng: np.random.Generator) -> Outliers:
        """Choose how often an example is replaced, and the distribution of what replaces it.

        Parameters
        ----------
        clean : Problem
            The problem without noise. It has `n`, `concept`, `concept_class` and `marginal`.
        rng : numpy.random.Generator

        Returns
        -------
        Outliers
        """


def with_noise(clean: Problem, noise: Noise | OutlierNoise, rng: np.random.Generator) -> Problem:
    """Add a noise model's flips, its outliers, or both to a problem."""
    with refusing_writes():
        flips = noise.flips(clean, rng) if isinstance(noise, Noise) else NO_FLIPS
        outliers = noise.outliers(clean, rng) if isinstance(noise, OutlierNoise) else None
    if not isinstance(flips, Flips):
        raise InputError(f"noise: `flips` must return a Flips, not a {type(flips).__name__}")
    if isinstance(noise, OutlierNoise) and not isinstance(outliers, Outliers):
        raise InputError(f"noise: `outliers` must return Outliers, not a {type(outliers).__name__}")
    return replace(clean, flips=flips, outliers=outliers)


class NoNoise:
    """The noise model that flips no label.

    Parameters
    ----------
    rate : float, default=0
        Ignored. It is accepted so that one sweep can cross `noise=none,random` with `noise.rate`.

    Examples
    --------
    >>> NoNoise(0.2).flips(None, None).mass
    0.0
    """

    def __init__(self, rate: float = 0.0) -> None:
        number_between("noise.rate", rate, 0, 0.5)

    @classmethod
    def effective_config(cls, node: dict[str, Any]) -> dict[str, Any]:
        """Check the rate and replace it by 0, so that a sweep over rates runs this job once."""
        cls(node.get("rate", 0.0))
        return {key: 0.0 if key == "rate" else value for key, value in node.items()}

    def flips(self, clean: Problem, rng: np.random.Generator) -> Flips:
        return NO_FLIPS


class RandomNoise:
    """Random classification noise: every label is flipped with the same probability.

    Parameters
    ----------
    rate : float
        That probability, at most 1/2.

    Examples
    --------
    >>> RandomNoise(0.2).flips(None, None).mass
    0.2
    """

    def __init__(self, rate: float) -> None:
        self.rate = number_between("noise.rate", rate, 0, 0.5)

    def flips(self, clean: Problem, rng: np.random.Generator) -> Flips:
        return Flips(lambda points: self.rate, mass=self.rate, at_most_half=True, variables=())


class MassartNoise:
    """Massart noise: the flip rate depends on x, and never exceeds `rate`.

    A few literals are drawn at random. The flip rate at x is `rate` times the fraction of them that
    x satisfies.

    Parameters
    ----------
    rate : float
        The largest flip rate, at most 1/2.
    literals : int, default=2
        The number of literals.

    Examples
    --------
    >>> from polyreg import Juntas
    >>> from polyreg.problems.marginals import Product
    >>> rng = np.random.default_rng(0)
    >>> clean = Problem(Juntas(2), Juntas(2).sample(6, rng), Product(6))
    >>> MassartNoise(0.4).flips(clean, rng).mass
    0.2
    """

    def __init__(self, rate: float, literals: int = 2) -> None:
        self.rate = number_between("noise.rate", rate, 0, 0.5)
        self.literals = whole_number("noise.literals", literals, 1)

    def flips(self, clean: Problem, rng: np.random.Generator) -> Flips:
        variables = rng.choice(clean.n, min(self.literals, clean.n), replace=False)
        values = rng.integers(2, size=len(variables))
        means = clean.marginal.means()[variables]

        def rate_at(points: Bits) -> Floats:
            fractions: Floats = (points[:, variables] == values).mean(axis=1)
            return self.rate * fractions

        mass = self.rate * float(np.where(values, means, 1 - means).mean())
        return Flips(rate_at, mass, at_most_half=True, variables=variables.tolist())
