"""Text that a spreadsheet would run gets an apostrophe in front, and loses it again when read."""

import polars as pl

# Apostrophes already there count too, so that taking one off restores any text exactly.
_FORMULA = r"^'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])"
_SIGN_OR_NUMBER = r"^'*\s*[+-](?:[0-9 \u{a0}.,]+(?:[eE][+-]?[0-9]+)?%?)?\s*$"


def _is_formula(text: pl.Expr) -> pl.Expr:
    return text.str.contains(_FORMULA) & ~text.str.contains(_SIGN_OR_NUMBER)


def escaped(text: pl.Expr) -> pl.Expr:
    return pl.when(_is_formula(text)).then("'" + text).otherwise(text)


def unescaped(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.with_columns(
        _unescaped(column) for column in cells if column.str.starts_with("'").any()
    )


def _unescaped(column: pl.Series) -> pl.Series:
    text = pl.first()
    is_escaped = text.str.starts_with("'") & _is_formula(text)
    plain = pl.when(is_escaped).then(text.str.slice(1)).otherwise(text)
    return column.to_frame().select(plain).to_series()
