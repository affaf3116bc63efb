"""What answers a judge's questions."""

import threading
from typing import Protocol

from msgspec import Struct

from findings.judge.questions import Question
from findings.model.ids import digest


class JudgeName(Struct, frozen=True):
    name: str
    """For people."""
    key: str
    """A digest of the model or the command. A judge with another key has no record yet."""

    @classmethod
    def of_agent(cls, name: str) -> "JudgeName":
        """For answers that come from a file or over MCP."""
        return cls(name, digest("agent", name))

    @property
    def actor(self) -> str:
        return f"judge {self.name}"


class Backend(Protocol):
    @property
    def judge(self) -> JudgeName: ...

    def check(self) -> None:
        """Raises `JudgeUnavailableError` if a call cannot work. It makes no call."""
        ...

    def ask(self, question: Question, stop: threading.Event) -> object:
        """The answer, as text or decoded JSON. Several threads call it. It raises `JudgeError`."""
        ...
