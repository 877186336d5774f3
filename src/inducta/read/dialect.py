"""The separator and the quotation marks of a text table."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from inducta.read.names import find
from inducta.read.options import FileOptions
from inducta.read.raw import NO_SEPARATOR, RawTable

_SEPARATORS = {
    "tab": "\t",
    "semicolon": ";",
    "bar": "|",
    "comma": ",",
    "space": " ",
    "none": NO_SEPARATOR,
}
_QUOTES = {"double": '"', "single": "'", "none": None}
_WEKA_CELL = re.compile(r"(?<![^,\n])'(?:[^'\\\n]|\\.)*'(?![^,\n])")
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
"""The first line by which Excel is told the separator."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None

    def __str__(self) -> str:
        names = {mark: f"separated by {name}s" for name, mark in _SEPARATORS.items()}
        names[NO_SEPARATOR] = "in one column"
        return names.get(self.separator, f"separated by {self.separator!r}")

    def records(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[list[str]]:
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
        elif self.quote:
            # The csv module allows spaces before a quoted cell, but not after it.
            mark, quote = re.escape(self.separator), self.quote
            cell = f"{quote}(?:[^{quote}]|{quote}{quote})*+{quote}"
            padded = re.compile(f"((?<![^{mark}]) *+{cell}) *(?=[{mark}\n])")
            lines = (padded.sub(r"\1", line) if f"{quote} " in line else line for line in lines)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar="\\" if self.quote == "'" else None,
            skipinitialspace=True,
            strict=strict,
        )


def find_dialect(lines: list[str], table: RawTable, file: FileOptions) -> Dialect:
    """The dialect of a file that starts with these lines."""
    sample = "".join(lines[file.skip :])
    quote = _QUOTES[file.quote or ("single" if _is_quoted_by_weka(sample) else "double")]
    if file.sep is not None:
        separator = _SEPARATORS.get(file.sep.lower(), file.sep.replace("\\t", "\t"))
        if len(separator) != 1 or separator in "\"'\\\r\n\0":
            raise table.error(f"--sep is one character, tab, space or none, not {file.sep!r}.")
    elif declared := SEPARATOR_LINE.match(lines[0]):
        separator = declared[1]
    else:
        separator = _separator(sample, table)
    return Dialect(separator, quote)


def _is_quoted_by_weka(sample: str) -> bool:
    """Weka writes 'light rain'. Anywhere else an apostrophe is a letter, as in '90s or м'ясо."""
    if '"' in sample or "'" in _WEKA_CELL.sub("", sample):
        return False
    return any(" " in cell or "," in cell for cell in _WEKA_CELL.findall(sample))


def _separator(sample: str, table: RawTable) -> str:
    first = sample.lstrip().partition("\n")[0]
    if len(table.expected) == 1 and find(first, table.expected):
        return NO_SEPARATOR
    candidates = _candidates(sample)
    if len(candidates) == 1:
        return candidates[0]
    from clevercsv import Detector  # slow to import, and most files leave no choice

    whole_lines = sample[: sample.find("\n", 2**14) + 1] or sample
    found = Detector().detect(whole_lines[: 2**16].replace("\0", ""), delimiters=candidates)
    if found is None or found.delimiter not in candidates:
        choice = " or ".join(map(repr, candidates))
        raise table.error(f"the separator could be {choice}. Name it with --sep.")
    return str(found.delimiter)


def _candidates(sample: str) -> list[str]:
    """Marks that could separate the header's names and the rows' cells."""
    bare = re.sub(r'"[^"]*"', "q", sample)
    lines = [line for line in bare.split("\n") if line.strip(" ")] or [""]
    # Below the first line, which may be a title, a comma between digits proves nothing.
    headers = "\n".join([lines[0], *(re.sub(r"\d,(?=\d)", "", line) for line in lines[1:30])])
    common = [mark for mark in "\t;|, " if 3 * sum(mark in line for line in lines) >= len(lines)]
    marks = [mark for mark in common if mark in headers and mark != " "]
    if len(marks) > 1 and "," in marks and not re.search(r"\D,|,\D", "\n".join(lines[1:])):
        marks.remove(",")  # only decimal commas, under names such as "weight, kg"
    tops = [part.strip().partition("\n")[0] for part in bare.strip().split("\n\n")[:2]]
    if not marks and " " in common and any(" " in line for line in tops):
        return [" "]
    return marks or [mark for mark in "\t;|," if mark in tops[-1]][:1] or [NO_SEPARATOR]
