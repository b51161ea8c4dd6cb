"""python -m benchmarks.forests --data DIR --work DIR [TABLE]..."""

from pathlib import Path

import click
from joblib import cpu_count

from benchmarks.forests.runs import Workshop
from benchmarks.forests.tables import TABLES
from benchmarks.harness import data_option


@click.command()
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
@data_option
@click.option(
    "--work",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the models are kept. A second call goes on from the first.",
)
@click.option("--jobs", type=click.IntRange(min=1), help="Trainings at once. Default: all cores.")
def main(tables: tuple[str, ...], data: Path, work: Path, jobs: int | None) -> None:
    """Train what the tables need, and print them. Default: all tables."""
    shop = Workshop(data.resolve(), work.resolve(), jobs or cpu_count())
    for name in tables or TABLES:
        print(f"\n## {TABLES[name].__doc__}", flush=True)
        TABLES[name](shop)


if __name__ == "__main__":
    main()
