"""Choosing the model: which methods make it up, and how long it is.

1. Cross-validate the methods (`candidates.py`). Stop early if a short rule fits every example.
2. Blend them, and fit scorecards of a few sizes that imitate the blend.
3. Choose the blend or a shorter model, as `max_terms` asks.
4. Refit what was chosen on all the examples, and add up the results in one `Vote`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from math import ceil
from typing import Literal as OneOf
from typing import NamedTuple

import numpy as np

from polyreg.cube.terms import Literal
from polyreg.learners.auto.candidates import RULES, Candidates
from polyreg.learners.auto.circuit import Stage
from polyreg.learners.auto.methods.baselines import fit_constant
from polyreg.learners.auto.methods.scorecard import MAX_TESTS
from polyreg.learners.auto.sizes import Size
from polyreg.learners.auto.training_set import TrainingSet
from polyreg.learners.auto.validation import MIN_BLEND_GAIN, Blend
from polyreg.learners.auto.votes import Vote, agreeing, round_weights

SCORECARD_SIZES = (1, 2, 3, 5, 8, 12, 20, 32, 50)
ALWAYS_TRIED = 12  # a longer scorecard is fitted only while no shorter one is about as good
MAX_SCORECARD = 100
MAX_READABLE_COST = 100  # a longer vote is not preferred to the blend
NEARLY_EXACT = 0.02  # a rule with this share of a constant's errors leaves nothing to rank
DECIMALS = 3  # of the model's weights

MaxTerms = int | OneOf["auto"] | None


class Selected(NamedTuple):
    model: Vote
    shares: dict[str, float]
    sizes: list[Size]


def _length(vote: Vote) -> int:
    """Return the least `max_terms` that allows a vote. A long formula counts as several terms."""
    sizes = vote.term_sizes
    return max(len(sizes), ceil(sum(sizes) / MAX_TESTS))


class MethodSelection:
    """The choice of a model on the caller's n columns."""

    def __init__(
        self,
        examples: TrainingSet,
        n: int,
        max_terms: MaxTerms,
        rng: np.random.Generator,
        progress: Callable[[str], object],
    ) -> None:
        self.examples, self.n, self.max_terms, self.rng = examples, n, max_terms, rng
        self.limit = max_terms if isinstance(max_terms, int) else None
        self.candidates = Candidates(examples, rng, progress)
        self.validation = self.candidates.validation
        self._votes: dict[Blend, Vote] = {}

    def fit(self) -> Selected:
        examples, candidates = self.examples, self.candidates
        can_train = examples.n and self.validation.training_weights.any(axis=1).all()
        if np.ptp(examples.labels) == 0 or not can_train:
            (stage,) = fit_constant(candidates.circuit, examples.weights, self.rng)
            return Selected(self._vote([(1, stage)]), {"constant": 1.0}, [])
        for rule, stage in candidates.validate_methods():
            if self._is_within_limit(vote := self._vote([(1, stage)])):
                size = self.validation.size(len(vote.term_sizes), rule.margins)
                return Selected(vote, {rule.name: 1.0}, [size._replace(is_chosen=True)])
        best = candidates.blend()
        scorecards = self._scorecards(best)
        if examples.is_mostly_measurements:  # no pursuit has looked for sharp structure
            candidates.add_with_rule(*min(scorecards.values(), key=self._loss).shares)
            best = candidates.blend()
        rules = [Blend({each: 1.0}) for each in candidates.rules]
        default = self._readable_substitute(best) or best
        constant = Blend({candidates["constant"]: 1.0})
        options = [default, best, constant, min(rules, key=self._loss), *scorecards.values()]
        for chosen in self._preferences(options, default, best, scorecards):
            if self._is_within_limit(model := self._refit(chosen)):
                break
        self._votes[chosen] = model
        if chosen.names[0] in RULES and len(chosen.names) == 1 and self.limit is None:
            model = self._with_ranking(model, chosen, best)
        shares = {each.name: share for each, share in chosen.shares.items()}
        return Selected(model, shares, self._sizes(chosen, options))

    def _scorecards(self, teacher: Blend) -> dict[int, Blend]:
        """Fit ever longer scorecards, until a longer one would not be chosen."""
        limit = min(self.limit or 1, MAX_SCORECARD)
        sizes = sorted({*SCORECARD_SIZES, limit})
        cards: list[Blend] = []
        for size, candidate in zip(sizes, self.candidates.scorecards(teacher, sizes), strict=True):
            cards.append(Blend({candidate: 1.0}))
            if size >= max(limit, ALWAYS_TRIED) and (
                any(self._is_about_as_good(card, teacher) for card in cards)
                or self._loss(cards[-1]) > self._loss(cards[-3])
            ):
                break
        return dict(zip(sizes, cards, strict=False))

    def _readable_substitute(self, best: Blend) -> Blend | None:
        """Return the most readable single method that does as well as the blend, if any."""
        candidates = self.candidates
        if self.examples.measurements:  # there a rule that only comes close would rank worse
            is_better = partial(self.validation.is_clearly_better, other=candidates.smooth.margins)
            errors = self.validation.errors
            few = min(errors(best.margins), NEARLY_EXACT * errors(candidates["constant"].margins))
            names = [
                r.name for r in candidates.rules if is_better(r.margins) or errors(r.margins) <= few
            ]
            if self.validation.loss(candidates["constant"].margins) <= self._loss(best):
                names = ["constant"]
        else:
            names = [name for name in candidates if name not in ("additive", "boosting")]
        costs = {name: max(map(candidates.reading_cost, candidates[name].stages)) for name in names}
        for name in sorted(costs, key=costs.__getitem__):
            if (name in RULES or costs[name] <= MAX_READABLE_COST) and self.validation.is_as_good(
                candidates[name].margins, best.margins, candidates["constant"].margins, costs[name]
            ):
                return Blend({candidates[name]: 1.0})
        return None

    def _preferences(
        self, options: list[Blend], default: Blend, best: Blend, scorecards: dict[int, Blend]
    ) -> list[Blend]:
        """List the models to refit in turn, until one is within the limit on terms."""
        if self.max_terms is None:
            return [default]
        if self.limit is None:
            good = [
                each for each in options if each is default or self._is_about_as_good(each, best)
            ]
            return [min(good, key=lambda each: _length(self._fold_vote(each)))]
        card = scorecards[min(self.limit, MAX_SCORECARD)]
        better = [
            each
            for each in options
            if each not in scorecards.values()
            and self._loss(each) < self._loss(card)
            and self._is_within_limit(vote := self._fold_vote(each))
            and (
                max(vote.term_sizes, default=0) <= MAX_TESTS
                or not self._is_about_as_good(card, each)
            )
        ]
        return [*better[:1], card]

    def _is_within_limit(self, vote: Vote) -> bool:
        return self.limit is None or _length(vote) <= self.limit

    def _with_ranking(self, model: Vote, rule: Blend, best: Blend) -> Vote:
        """Let the blend give a rule's probabilities, if that lowers the held-out loss."""
        gain = self._loss(rule) - self.validation.loss(agreeing(best.margins, rule.margins >= 0))
        helps = gain > MIN_BLEND_GAIN and self.validation.errors(rule.margins) > 0
        return replace(model, ranking=self._refit(best)) if helps else model

    def _sizes(self, chosen: Blend, options: list[Blend]) -> list[Size]:
        """Measure the options. Of those with equally many terms, keep the chosen or the best."""
        sizes: dict[int, Size] = {}
        for each in [chosen, *sorted(options, key=self._loss)]:
            vote = self._fold_vote(each)
            terms = len(vote.term_sizes) if each is chosen else _length(vote)
            if terms not in sizes:
                size = self.validation.size(terms, each.margins)
                sizes[terms] = size._replace(is_chosen=each is chosen)
        return sorted(sizes.values())

    def _loss(self, blend: Blend) -> float:
        return self.validation.loss(blend.margins)

    def _is_about_as_good(self, blend: Blend, best: Blend) -> bool:
        first, second = (self.validation.size(0, each.margins) for each in (blend, best))
        return first.is_about_as_good(second, self.validation.label_counts)

    def _fold_vote(self, blend: Blend) -> Vote:
        """Return the blend as it was fitted on the first fold, which shows how long it is."""
        if blend not in self._votes:
            self._votes[blend] = self._vote((s, each.stages[0]) for each, s in blend.shares.items())
        return self._votes[blend]

    def _refit(self, blend: Blend) -> Vote:
        """Fit each method of the blend on all the examples, and calibrate their average."""
        is_single = len(blend.names) == 1 and blend.names[0] in (*RULES, "constant")
        slope, shift = (1, 0) if is_single else self.validation.calibration(blend.margins)
        parts = []
        for candidate, share in blend.shares.items():
            stages = self.candidates.refit(candidate)
            parts += [(slope * share / len(stages), stage) for stage in stages]
        return self._vote(parts, shift)

    def _vote(self, parts: Iterable[tuple[float, Stage]], bias: float = 0) -> Vote:
        """Add up the stages, each multiplied by its share."""
        weights: dict[Literal, float] = defaultdict(float)
        for share, stage in parts:
            bias += share * stage.bias
            for literal, weight in stage.coefficients().items():
                weights[literal] += share * weight
        return self.candidates.circuit.vote(self.n, *round_weights(weights, bias, DECIMALS))
