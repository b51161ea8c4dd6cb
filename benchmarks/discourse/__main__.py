"""python -m benchmarks.discourse --data DIR --work DIR [TABLE]..."""

from benchmarks.discourse import paper, parser
from benchmarks.workshop import tables_command

main = tables_command(paper.TABLES | parser.TABLES)

if __name__ == "__main__":
    main()
