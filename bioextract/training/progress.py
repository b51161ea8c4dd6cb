"""How a run reports."""

from typing import Protocol


class Progress(Protocol):
    def say(self, message: str) -> None: ...

    def step(self, done: int, total: int, pieces: int, losses: dict[str, float]) -> None: ...
