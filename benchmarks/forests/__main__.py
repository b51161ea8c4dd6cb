"""python -m benchmarks.forests --data DIR --work DIR [TABLE]..."""

from benchmarks.forests.tables import TABLES
from benchmarks.workshop import tables_command

main = tables_command(TABLES)

if __name__ == "__main__":
    main()
