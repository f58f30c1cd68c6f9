"""Learning Boolean functions by polynomial regression."""

from importlib import import_module
from typing import Any

# Public names load on first use, so that the command line starts without numba or scikit-learn.
_HOMES = {
    "AutoClassifier": "learners.auto",
    "BooleanPolynomials": "concepts.polynomials",
    "DNFs": "concepts.dnf",
    "DecisionTrees": "concepts.trees",
    "DoublingClassifier": "learners.doubling",
    "EhrenfeuchtHausslerClassifier": "learners.ehrenfeucht_haussler",
    "FourierClassifier": "learners.fourier",
    "GopalanKalaiKlivans": "learners.queries.gopalan_kalai_klivans",
    "HarmonicSieve": "learners.queries.harmonic_sieve",
    "InputError": "errors",
    "Juntas": "concepts.juntas",
    "KushilevitzMansour": "learners.queries.kushilevitz_mansour",
    "L1PolynomialClassifier": "learners.l1_polynomial",
    "LookupClassifier": "learners.lookup",
    "LowDegreeClassifier": "learners.low_degree",
    "MOSJuntaClassifier": "learners.mos_junta",
    "Mansour": "learners.queries.mansour",
    "Oracle": "problems.oracles",
    "QueryJunta": "learners.queries.juntas",
    "SelfTestingClassifier": "learners.self_testing",
    "SolverError": "errors",
    "VerbeurgtClassifier": "learners.verbeurgt",
    "approximate_degree": "solvers.minimax",
    "goldreich_levin": "learners.queries.goldreich_levin",
    "read_examples": "io.examples",
    "sparse_spectrum": "learners.queries.sparse_spectrum",
    "spectrum": "theory.fourier",
    "symmetric_approximate_degree": "solvers.minimax",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'polyreg' has no attribute {name!r}")
    return getattr(import_module(f"polyreg.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
