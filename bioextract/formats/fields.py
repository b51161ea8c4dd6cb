"""The fields that a user names, and how they are found in a record."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Fields:
    """What --id-field, --text-field and --keep name. Each is a key, or keys joined by dots."""

    id: str | None = None
    text: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()


NO_FIELDS = Fields()
