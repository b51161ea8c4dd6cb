"""Users' text as the fields of a line, which no reader splits and no terminal obeys."""

import re

# For a character class: the controls, and what else `str.splitlines` ends a line at.
CONTROLS = r"\x00-\x1f\x7f-\x9f\u2028\u2029"
_CONTROL = re.compile(f"[{CONTROLS}]")
# Bars part PubTator's fields. A first character may open a formula or a quotation, or pass for a
# byte-order mark.
_UNSAFE_IN_A_NAME = re.compile(rf'[\s|{CONTROLS}]|^[-=+@"\ufeff]')

ODD_NAMES = "spaces and other odd characters in ids and labels"


def blanked(text: str) -> str:
    """With a space for each control character and line break, so that offsets hold."""
    return _CONTROL.sub(" ", text)


def percent_encoded(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


class Names:
    """Writes ids and labels as single words, and remembers whether it had to change any."""

    def __init__(self) -> None:
        self.changed = False

    def __call__(self, name: str, unsafe: re.Pattern[str] = _UNSAFE_IN_A_NAME) -> str:
        written = unsafe.sub(percent_encoded, name) or "_"
        self.changed |= written != name
        return written
