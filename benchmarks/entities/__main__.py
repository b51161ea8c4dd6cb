"""python -m benchmarks.entities --data DIR --work DIR [TABLE]..."""

from benchmarks.entities import heads, reading, transfer
from benchmarks.workshop import tables_command

main = tables_command(heads.TABLES | transfer.TABLES | reading.TABLES)

if __name__ == "__main__":
    main()
