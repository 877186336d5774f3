"""`inducta predict MODEL TABLE`."""

import sys

from inducta.cli.flags import ModelArgument, TableArgument
from inducta.cli.output import tell
from inducta.read.options import FileOptions


def predict(model: ModelArgument, table: TableArgument, /, file: FileOptions) -> None:
    """Answer each row of a table, as CSV in the same order."""
    import polars as pl

    from inducta.loading import load
    from inducta.model.rows import Rows
    from inducta.read import read_for_model
    from inducta.read.write import write_csv

    loaded = load(model)
    labels = pl.Series("prediction", loaded.schema.classes)
    for number, batch in enumerate(read_for_model(table, loaded.schema, loaded.tested, file)):
        tell(*batch.notes)
        rows = loaded.rows_of(batch.X) if loaded.tested else Rows(len(batch.row_names), {})
        answers = labels.gather(loaded.decide(rows)).to_frame()
        write_csv(answers, sys.stdout.buffer, header=number == 0)
