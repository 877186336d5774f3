"""A model as a Python function that needs nothing but the standard library."""

import builtins
import inspect
import keyword
import re
import unicodedata
from collections.abc import Iterator, Sequence

from inducta.export import runtime
from inducta.export.cases import Cases, answers, as_cases
from inducta.export.tally import Tally, as_tally
from inducta.model import Attribute, Condition, Label, Model
from inducta.model.deciding import CLOSE
from inducta.model.spelling import spell_date

_LEVELS = 20  # Python allows 100 levels of indent
_TAKEN = {"row", "totals", "fits", "top", "odds", "costs", "prices", "least", "predict", "inf"}
_TAKEN |= {"datetime", "Decimal", *dir(builtins)}
_HEADING = '''"""A model exported by Inducta. It needs only the standard library."""

from datetime import datetime
from decimal import Decimal
from math import inf


def predict(row):
    """The answer for one row, which maps column names to values. None and NaN are blanks."""'''


def to_python(model: Model) -> str:
    writer = _Writer(model)
    if tally := as_tally(model):
        body = writer.tally(tally)
    else:
        body = writer.cases(as_cases(model, _LEVELS), answers(model))
    code = "\n".join(_indented([*writer.inputs(), *body]))
    helpers = _helpers({runtime.READERS[model.schema[name].kind] for name in model.tested})
    source = "\n\n\n".join([f"{_HEADING}\n{code}", *helpers]) + "\n"
    for name in ("datetime", "Decimal", "inf"):
        if len(re.findall(rf"\b{name}\b", source)) == 1 + (name == "datetime"):
            source = re.sub(rf"from \w+ import {name}\n", "", source, count=1)
    return source.replace('"""\n\n\n\ndef', '"""\n\n\ndef', 1)


def _helpers(used: set[str]) -> list[str]:
    """The source of the functions that read a row, without the annotations that only we need."""
    names = [*sorted(used), *["_meaning"] * ("_category" in used), *["_is_blank"] * bool(used)]
    sources = (inspect.getsource(getattr(runtime, name)).rstrip() for name in names)
    return [re.sub(r"(?<=\w): Any| -> Any(?=:)", "", source) for source in sources]


def _indented(lines: Sequence[str] | Iterator[str]) -> list[str]:
    return [line and f"    {line}" for line in lines]


class _Writer:
    def __init__(self, model: Model) -> None:
        self.attributes = [model.schema[name] for name in model.tested]
        self.variables: dict[str, str] = {}
        taken = set(_TAKEN)
        for name in model.tested:
            word = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", name)).strip("_")
            word = word if word.isidentifier() else f"column_{re.sub('[^0-9A-Za-z]', '', word)}"
            while word in taken or keyword.iskeyword(word):
                word += "_"
            taken.add(word)
            self.variables[name] = word

    def inputs(self) -> Iterator[str]:
        for attribute in self.attributes:
            known = "" if attribute.is_ordered else f", {attribute.values!r}"
            reading = f"{runtime.READERS[attribute.kind]}(row[{attribute.name!r}]{known})"
            yield f"{self.variables[attribute.name]} = {reading}"
        yield from [""] * bool(self.attributes)

    def cases(self, cases: Cases, labels: list[Label]) -> Iterator[str]:
        # No `elif`: Python nests each inside the last, and a long list would be too deep for it.
        for case in cases.cases:
            yield f"if {self._all_of(case.passed, case.failed)}:"
            if isinstance(case.then, int):
                yield f"    return {labels[case.then]!r}"
            else:
                yield from _indented(self.cases(case.then, labels))
        yield f"return {labels[cases.otherwise]!r}"

    def tally(self, tally: Tally) -> Iterator[str]:
        is_vote = tally.unfit is not None
        yield f"# {tally.describe()} A tie goes to the class that is listed first."
        yield f"totals = {dict(zip(tally.classes, tally.start, strict=True))!r}"
        yield from ["fits = False"] * is_vote
        for conditions, gains in tally.rules:
            yield f"if {self._all_of(conditions)}:"
            yield from ["    fits = True"] * is_vote
            for label, gain in zip(tally.classes, gains, strict=True):
                if gain:
                    yield f"    totals[{label!r}] {'+' if gain > 0 else '-'}= {abs(gain)}"
        if is_vote:
            yield from ["if not fits:", f"    return {tally.unfit!r}"]
        if not (pricing := tally.pricing):
            yield "return max(totals, key=totals.get)"
            return
        yield "# Last, the answer with the least expected cost; costs[actual][predicted]."
        yield f"costs = {pricing.costs!r}"
        yield "top = max(totals.values())"
        scale = pricing.doubling * tally.unit
        yield f"odds = [2.0 ** ((total - top) / {scale!r}) for total in totals.values()]"
        yield "prices = [sum(o * c for o, c in zip(odds, column)) for column in zip(*costs)]"
        yield f"least = min(prices) + {CLOSE!r} * abs(min(prices))"
        yield "return next(label for label, price in zip(totals, prices) if price <= least)"

    def _all_of(self, conditions: Sequence[Condition], failed: Condition | None = None) -> str:
        terms = [
            *map(self._holds, conditions),
            *([f"not ({self._holds(failed)})"] if failed else []),
        ]
        return " and ".join(terms) or "True"

    def _holds(self, condition: Condition) -> str:
        """A blank number is NaN, which fails every comparison; a blank category is None."""
        attribute, name = condition.attribute, self.variables[condition.attribute.name]
        blank, present = (
            (f"{name} != {name}", f"{name} == {name}")
            if attribute.is_ordered
            else (f"{name} is None", f"{name} is not None")
        )
        listed = [_literal(value, attribute) for value in condition.values]
        bounds = [(sign, _literal(bound, attribute)) for sign, bound in condition.comparisons]
        if len(bounds) == 2:
            (low_sign, low), (high_sign, high) = bounds
            test = f"{low} {low_sign.replace('>', '<')} {name} {high_sign} {high}"
        elif bounds:
            test = f"{name} {bounds[0][0]} {bounds[0][1]}"
        elif condition.negated:
            outside = f"{name} not in {{{', '.join(listed)}}}"
            tests = [*[outside] * bool(listed), *[present] * (not condition.or_missing)]
            return " and ".join(tests) or "True"
        elif listed:
            test = (
                f"{name} == {listed[0]}"
                if len(listed) == 1
                else f"{name} in {{{', '.join(listed)}}}"
            )
        else:
            return blank if condition.or_missing else "False"
        return f"({test} or {blank})" if condition.or_missing else test


def _literal(value: Label, attribute: Attribute) -> str:
    return f"_seconds({spell_date(float(value))!r})" if attribute.kind == "date" else repr(value)
