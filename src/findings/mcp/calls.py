"""What every tool shares: a workspace of its own, the caller's name, and the shape of the answer."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent

from findings.intake.validate import checked_agent
from findings.model.errors import FindingsError
from findings.workspace.workspace import Workspace

ToolContext = Context[Any, Any]


class ToolCall:
    def __init__(self, folder: Path, db: Path | None, agent: str) -> None:
        self.agent = agent
        self._warnings: list[str] = []
        self.ws = Workspace(folder, db=db, actor=agent, by_agent=True, warn=self._warnings.append)

    def answer(self, text: str | None = None, /, **keys: object) -> CallToolResult:
        """An answer with the keys of the command's JSON, also as text for clients that read only that."""
        document = {"version": 1, **keys} | ({"warnings": self._warnings} if self._warnings else {})
        encoded = msgspec.json.encode(document)
        return CallToolResult(
            content=[TextContent(type="text", text=text or encoded.decode())],
            structured_content=msgspec.json.decode(encoded),
        )


class Calls:
    def __init__(self, folder: Path, db: Path | None) -> None:
        self._folder = folder
        self._db = db
        # The SDK runs tools in threads. Without a lock, two `add`s of one finding could both create it.
        self._turn = threading.Lock()

    @contextmanager
    def open(self, context: ToolContext, agent: str | None = None) -> Iterator[ToolCall]:
        """A workspace sees the work tree only once, so each call gets a new one."""
        client = context.session.client_params
        client_name = client.client_info.name if client else None
        name = agent if agent and agent.strip() else client_name
        try:
            with self._turn:
                call = ToolCall(self._folder, self._db, checked_agent(name))
                with call.ws:
                    yield call
        # Only a ToolError's message reaches the model.
        except (FindingsError, OSError) as error:
            raise ToolError(str(error)) from None
