"""The most that one record of input may hold. docs/input.md lists these."""

MAX_TEXT_CHARACTERS = 5_000_000
MAX_RECORD_BYTES = 200_000_000
MAX_JSON_DEPTH = 1024  # ujson's own
MAX_KEPT_DEPTH = 64  # of what passes through, which pickle and the writers walk recursively
MAX_XML_DEPTH = 256  # libxml2's own
LINE_OVERHEAD = 100  # bytes that Python needs to hold a line, which count towards its record
SAMPLE_BYTES = 65_536  # what is kept of a record that is too large to hold

TOO_LARGE = f"the record is larger than the limit of {MAX_RECORD_BYTES // 10**6} MB"
TOO_LONG = f"the text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters; split it"


class Sample(bytes):
    """The start of a line or a record that is too large to hold."""
