"""Work on a Dask cluster. Every task is pure, so a lost one is just run again."""
