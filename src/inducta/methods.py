"""Every learning method, by its name on the command line."""

from inducta.learner import Learner
from inducta.scorecard.options import Scorecard
from inducta.trees.options import C45, CART, ID3, OptimalTree

METHODS: dict[str, type[Learner]] = {
    "id3": ID3,
    "c45": C45,
    "cart": CART,
    "optimal": OptimalTree,
    "scorecard": Scorecard,
}
