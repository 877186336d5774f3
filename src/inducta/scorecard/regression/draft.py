"""The card while it is being learned: terms with unrounded amounts, and each row's residual.

Near the card's scores any loss is a weighted squared error, as in iteratively reweighted least
squares. The draft keeps that error's residuals and weights, so the search knows no loss.
"""

from typing import NamedTuple

import numpy as np

from inducta.core.arrays import Bools, Floats
from inducta.core.tolerances import SUM_ERROR
from inducta.model import Condition, Term
from inducta.model.bodies import Terms
from inducta.scorecard.constraints import Constraints
from inducta.scorecard.gains import Derivatives, NewtonStep
from inducta.scorecard.loss import Loss, RowsLoss, SquaredLoss
from inducta.scorecard.regression.slopes import Slope, knots_for
from inducta.scorecard.regression.stepwise import LEAST_NOISE
from inducta.scorecard.sample import Premise, SearchSample
from inducta.table.special_codes import rows_for_given

RIDGE, ROWS_FOR_A_TERM = 20.0, 50
"""An amount, or a slope's whole rise, is shrunk as if so many terms shared the target's variance.

A small table shows only large effects, so there it is shared by one term for each so many rows.
"""
NARROW_SLOPE = 0.05
_NEAR_ENOUGH = 0.01  # nats


def noise_of(mean_square: float, variance: float, n_rows: float, n_terms: int) -> float:
    """The variance that a fit would leave in new rows, from the error in its own."""
    unfitted = max(1 - (n_terms + 1) / n_rows, 0.5)
    return max(mean_square / unfitted, SUM_ERROR * variance)


def span_of(term: Term) -> float:
    """The most units that a row can get."""
    return abs(term.ends[1] - term.ends[0]) if term.slope else 1.0


class DraftTerm(NamedTuple):
    premise: Premise = ()
    slope: Slope | None = None
    band: Condition | None = None
    """In place of a premise, a band that the user has fixed."""
    given: Term | None = None
    """In place of all those, a line of the card that the user starts from."""

    @property
    def is_free(self) -> bool:
        return bool(self.band or self.given)


class Draft:
    def __init__(
        self,
        sample: SearchSample,
        constraints: Constraints,
        loss: Loss,
        least_dispersion: float = 0.0,
    ) -> None:
        self._least_dispersion = least_dispersion
        table, self.sample = sample.table, sample
        self.weights, self.copies = sample.weights, table.copies[sample.rows]
        self.n_rows = float(self.weights.sum())
        rates = table.as_rates()
        targets = (table.y == table.event) * 1.0 if rates.targets is None else rates.targets
        self.targets = targets[sample.rows]
        self._exposures = rates.weights[sample.rows] / table.weights[sample.rows]
        self.loss = RowsLoss(loss, self.targets, self.weights * self._exposures)
        fixed = [name for name in table.schema.names if constraints.is_fixed(name)]
        self.barred = [
            *map(table.schema.positions.__getitem__, fixed),
            *_repeats(sample, constraints),
        ]
        self.knots = knots_for(sample, self.barred)
        self._rows = table.examples(fixed, sample.rows).rows
        self.typical = {table.schema.names[at]: knots.typical for at, knots in self.knots.items()}
        self.given = [
            line for line in (table.given.rules if table.given else ()) if isinstance(line, Term)
        ]
        self._given_columns = self._columns_of_given()
        self._rows_under: dict[Premise, float] = {}
        self.is_squared = isinstance(loss, SquaredLoss)
        self.terms: list[DraftTerm] = []
        self.amounts, self.start = np.zeros(0), self.loss.plain_start
        self._first_dispersion = 0.0
        self._expand(np.zeros(len(self.targets)))
        self._first_dispersion, self.first_deviance = self._dispersion, self._deviance
        self.variance = self._dispersion * self.n_rows / float(self.hessians.sum())
        """That of a row's score, with no terms."""
        if not np.ptp(self.targets):
            self.variance = 0.0

    def _columns_of_given(self) -> dict[Term, Floats]:
        """A blank in a given slope goes on counting as it did."""
        table = self.sample.table
        if not table.given:
            return {}
        stated = getattr(table.given.model, "typical", ())
        self.typical |= {name: value for name, value in stated if name in table.schema.positions}
        typical, rows = tuple(self.typical.items()), rows_for_given(table).take(self.sample.rows)
        body = Terms(table.schema, None, (), None, 0.0, typical=typical)
        return {line: body.units(line, rows) / span_of(line) for line in self.given}

    def set_terms(self, terms: list[DraftTerm], amounts: Floats, ridges: Floats) -> None:
        """The amounts are one Newton step from the present ones, under these ridges."""
        columns = self.columns(terms)
        start = self._level - float(np.average(amounts @ columns, weights=self.hessians))
        if not self.is_squared:
            in_nats = self.loss._replace(weights=self.loss.weights / self.noise)
            guess = np.append(start, amounts)
            fit = in_nats.fitted(lambda block: columns[:, block], guess, ridges, _NEAR_ENOUGH)
            start, amounts = float(fit.amounts[0]), fit.amounts[1:]
        self.terms, self.start, self.amounts = terms, start, amounts
        self._expand(amounts @ columns)

    def _expand(self, added: Floats) -> None:
        """Find the squared error that is like the loss, where the terms add so much."""
        scores = self.start + added
        gradients, hessians = self.loss.loss.derivatives(self.targets, scores)
        self.hessians, self.residuals = self.loss.weights * hessians, -gradients / hessians
        shift = float(np.average(added + self.residuals, weights=self.hessians))
        self._level, self.centred = self.start + shift, added + self.residuals - shift
        # Pearson's estimate can be ruled by the rows of least exposure, the other by those of most.
        self._pearson = float(self.hessians @ self.residuals**2) / self.n_rows
        by_totals = float(self.weights @ (self._exposures * gradients) ** 2 / self.hessians.sum())
        self._dispersion = max(min(self._pearson, by_totals), self._least_dispersion)
        self._deviance = 2 * self.loss.at(scores) / self.n_rows

    def _on_new_rows(self, own: float, first: float) -> float:
        return max(noise_of(own, first, self.n_rows, len(self.terms)), LEAST_NOISE * first)

    @property
    def noise(self) -> float:
        """The dispersion, which turns the loss into nats. Under squared error it is a variance."""
        return self._on_new_rows(self._dispersion, self._first_dispersion)

    @property
    def deviance(self) -> float:
        """The mean that is left."""
        return self._on_new_rows(self._deviance, self.first_deviance)

    @property
    def freedom(self) -> float:
        """What the squared error is divided by to give the dispersion."""
        freedom = max(self.n_rows - len(self.terms) - 2, 1.0)  # less the start, and the next term
        return freedom * self._pearson / self._dispersion if self._dispersion else freedom

    @property
    def precisions(self) -> Floats:
        return self.hessians / self.noise

    @property
    def ridge(self) -> float:
        return min(RIDGE, self.n_rows / ROWS_FOR_A_TERM) / self.variance

    def ridge_of(self, term: DraftTerm) -> float:
        """A plain slope is shrunk by its steepness, so that nothing is gained by cutting it up."""
        if term.premise or not term.slope:
            return self.ridge
        return self.ridge * min(1.0, NARROW_SLOPE / self.width(term.slope))

    def width(self, slope: Slope) -> float:
        """The share of its attribute's knots that it spans."""
        return (slope.high - slope.low) / (len(self.knots[slope.attribute].values) - 1)

    def rows_under(self, premise: Premise) -> float:
        """How many of the table's rows pass it."""
        if premise not in self._rows_under:
            self._rows_under[premise] = float(self.sample.copies[self.sample.cover(premise)].sum())
        return self._rows_under[premise]

    def column(self, term: DraftTerm) -> Floats | Bools:
        """The share of a term's amount that each row gets."""
        if term.given:
            return self._given_columns[term.given]
        cover = self._rows.holds(term.band) if term.band else self.sample.cover(term.premise)
        return cover * self.rise(term.slope) if term.slope else cover

    def columns(self, terms: list[DraftTerm]) -> Floats:
        columns, rises = np.empty((len(terms), len(self.targets))), dict[Slope, Floats]()
        for column, term in zip(columns, terms, strict=True):
            if term.slope and term.premise:  # many such share a slope
                if term.slope not in rises:
                    rises[term.slope] = self.rise(term.slope)
                np.multiply(self.sample.cover(term.premise), rises[term.slope], out=column)
            else:
                column[:] = self.column(term)
        return columns

    def rise(self, slope: Slope) -> Floats:
        return self.knots[slope.attribute].column(slope)

    def derivatives(self, residuals: Floats, slope: Slope | None = None) -> Derivatives:
        """For the amount of a rule or, given a slope, of that slope under a premise."""
        rise = self.rise(slope) if slope else 1.0
        of_rows = np.empty((len(residuals), 2))
        gradients, hessians = of_rows.T
        np.multiply(self.precisions, rise, out=hessians)
        np.multiply(hessians, -residuals, out=gradients)
        hessians *= rise
        all_hessians = float(hessians.sum()) + self.ridge
        gradients -= hessians * (gradients.sum() / all_hessians)
        return Derivatives(hessians > 0, of_rows, NewtonStep(all_hessians, self.ridge))

    def as_term(self, term: DraftTerm, conditions: tuple[Condition, ...], amount: float) -> Term:
        """With a slope's amount for each unit, and no longer for its full rise."""
        if not term.slope:
            return Term(conditions, amount)
        at, low, high, counts_down = term.slope
        start, stop = self.knots[at].values[[low, high]].tolist()
        span = Condition(self.sample.table.schema.attributes[at], low=start, high=stop)
        return Term(conditions, amount / (stop - start), slope=span, counts_down=counts_down)

    def rough_term(self, term: DraftTerm, amount: float = 1.0) -> Term:
        """With its thresholds at the edges of bins."""
        if term.given:
            return term.given
        conditions = (term.band,) if term.band else tuple(map(self.sample.condition, term.premise))
        return self.as_term(term, conditions, amount)


def _repeats(sample: SearchSample, constraints: Constraints) -> list[int]:
    """Columns that repeat an earlier one, and would let a term test the same thing twice."""
    firsts: dict[object, int] = {}
    repeats = []
    for at, levels in enumerate(sample.table.levels):
        content = levels.attribute.kind, levels.tops.tobytes(), sample.codes[at].tobytes()
        if not constraints.names(levels.attribute.name) and firsts.setdefault(content, at) != at:
            repeats.append(at)
    return repeats
