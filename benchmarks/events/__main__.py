"""python -m benchmarks.events --data DIR --work DIR [TABLE]..."""

from benchmarks.events import linear, neural
from benchmarks.workshop import tables_command

main = tables_command(neural.TABLES | linear.TABLES)

if __name__ == "__main__":
    main()
