"""Errors that a user can act on. The command line prints them without a traceback."""


class BioextractError(Exception):
    """The work cannot go on; the message names the cause and, where there is one, the remedy."""


class UsageError(BioextractError):
    """The options ask for something that does not exist."""


class RecordError(BioextractError):
    """One record is bad; the records around it can still be processed."""


class MissingExtraError(BioextractError):
    def __init__(self, package: str, extra: str) -> None:
        super().__init__(f'this needs {package}; in the clone, run: pip install ".[{extra}]"')
