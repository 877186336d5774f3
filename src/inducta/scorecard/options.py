"""The scorecard learner and its options."""

from typing import TYPE_CHECKING

from inducta.learner import Learner
from inducta.options import option, options
from inducta.trace import Trace

if TYPE_CHECKING:
    from inducta.model import RuleSet
    from inducta.model.deciding import Decider
    from inducta.table import Table

LOWEST_PRICE = 0.001


@options
class Scorecard(Learner):
    """Find a few short rules that each give points to a class; the highest total wins."""

    name = "scorecard"

    price: float = option(
        1.0,
        "What a condition must earn to be kept, against the usual 1. Higher gives a smaller "
        "card, and lower a closer fit.",
        low=LOWEST_PRICE,
        high=1e6,
    )
    max_rules: int | None = option(None, "The most rules, besides the starting points.", low=0)
    max_length: int = option(4, "The most conditions in a rule. An interval counts as two.", low=1)
    doubling: int | None = option(
        None,
        "How many points double the odds. By default, the fewest that keep the fit.",
        low=1,
        high=1000,
    )

    def learn(self, table: "Table", trace: Trace) -> "RuleSet":
        from inducta.scorecard.learning import scorecard

        return scorecard(table, self, trace)

    def refit(self, model: "RuleSet", table: "Table", decider: "Decider") -> "RuleSet":
        """Fit the points again, so that the probabilities are those of the original rows."""
        from inducta.scorecard.finishing import finish, terms_of

        return finish(terms_of(model), table, decider, self, Trace())
