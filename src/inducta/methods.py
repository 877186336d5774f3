"""Every learning method, by its name on the command line."""

from inducta.learner import Learner
from inducta.trees.options import ID3

METHODS: dict[str, type[Learner]] = {
    "id3": ID3,
}
