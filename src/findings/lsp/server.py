"""The protocol's requests and commands."""

import asyncio
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from findings.actions.decide.dismiss import dismiss
from findings.actions.decide.review import address, review
from findings.actions.track.add import add
from findings.lsp import rendering
from findings.lsp.buffer import Shown
from findings.lsp.documents import OpenFile, OpenFiles
from findings.model.errors import FindingsError
from findings.model.finding import Finding
from findings.model.vocabulary import Reason, State, Verdict
from findings.text.printable import one_line
from findings.workspace.workspace import Workspace

_POLL_SECONDS = 0.5


class FindingsServer(LanguageServer):
    def __init__(self, db: Path | None) -> None:
        # Whole texts, because pygls applies a partial change to the wrong line after a form feed.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("findings", version("review-findings"), text_document_sync_kind=whole)
        self.documents = OpenFiles(db, self._publish, self.warn)
        self.watcher: asyncio.Task[None] | None = None

    def warn(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"findings: {message}"))

    def _publish(self, document: OpenFile) -> None:
        diagnostics = []
        if document.buffer and document.repository:
            for shown in document.buffer.shown:
                finding = shown.mark.finding
                if finding.state is not State.DISMISSED:
                    where, fix = self.range_of(document, shown), document.fixes.get(finding.id)
                    diagnostics.append(rendering.diagnostic(shown, where, document.repository.root, fix))
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, diagnostics))

    def range_of(self, document: OpenFile, shown: Shown) -> types.Range:
        assert document.buffer
        return rendering.range_of(
            shown, document.buffer.lines, self.workspace.position_codec.client_num_units
        )

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                await self.documents.refresh()
            except Exception as error:  # A bug in one reading must not end all later ones.
                self.warn(f"Reading the findings failed: {error!r}")

    async def act(self, uri: str, action: Callable[[Workspace, OpenFile], Sequence[Finding]]) -> str | None:
        """Runs an action on the editor's text. Returns the finding's id, or None if it failed."""
        document = self.documents.get(uri)
        if document is None or document.repository is None:
            self.warn("This file is not open, or is not in a git repository.")
            return None
        repository, texts = document.repository, self.documents.texts(document.repository)
        warnings: list[str] = []

        def run() -> Finding:
            with repository.workspace(texts, warn=warnings.append) as ws:
                return action(ws, document)[0]

        try:
            finding = await self.documents.in_worker(run)
        except (FindingsError, OSError) as error:
            self.warn(str(error))
            return None
        said = " ".join([f"{finding.id} is {finding.state}.", *warnings])
        self.window_show_message(types.ShowMessageParams(types.MessageType.Info, said))
        await self.documents.refresh()
        return finding.id


def initialized(ls: FindingsServer, params: types.InitializedParams) -> None:
    ls.watcher = asyncio.get_running_loop().create_task(ls.watch())


async def did_open(ls: FindingsServer, params: types.DidOpenTextDocumentParams) -> None:
    opened = params.text_document
    name = to_fs_path(opened.uri)
    await ls.documents.open(opened.uri, Path(name).resolve() if name else None, opened.text)


async def did_change(ls: FindingsServer, params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    await ls.documents.edit(uri, ls.workspace.get_text_document(uri).source)


async def did_save(ls: FindingsServer, params: types.DidSaveTextDocumentParams) -> None:
    await ls.documents.refresh()


async def did_close(ls: FindingsServer, params: types.DidCloseTextDocumentParams) -> None:
    ls.documents.close(params.text_document.uri)


def _shown_on(document: OpenFile | None, first: int, last: int) -> list[Shown]:
    """What is marked on those lines, counted from 0. A finding comes once."""
    shown = document.buffer.shown if document and document.buffer else []
    on_lines = (each for each in shown if each.lines[0] - 1 <= last and first <= each.lines[1] - 1)
    return list({each.mark.finding.id: each for each in on_lines}.values())


async def hover(ls: FindingsServer, params: types.HoverParams) -> types.Hover | None:
    document, line = ls.documents.get(params.text_document.uri), params.position.line
    shown = _shown_on(document, line, line)
    if document is None or not shown:
        return None
    texts = (rendering.hover_text(each, document.fixes.get(each.mark.finding.id)) for each in shown)
    content = types.MarkupContent(types.MarkupKind.PlainText, "\n\n---\n\n".join(texts))
    return types.Hover(content, ls.range_of(document, shown[0]))


async def code_action(
    ls: FindingsServer, params: types.CodeActionParams
) -> Sequence[types.Command | types.CodeAction]:
    uri, start, end = params.text_document.uri, params.range.start, params.range.end
    document = ls.documents.get(uri)
    if document is None or document.repository is None:
        return []
    # A selection of whole lines ends at the start of the next.
    last = end.line - 1 if end.character == 0 and end.line > start.line else end.line
    shown = _shown_on(document, start.line, last)
    actions = [action for each in shown for action in rendering.decisions(each.mark.finding, uri)]
    if start != end:
        title = "Record a finding on the selection"
        actions.append(rendering.command(title, "findings.record", uri, start.line + 1, last + 1))
    return rendering.as_actions(actions, ls.client_capabilities)


async def dismiss_command(ls: FindingsServer, uri: str, finding: str, reason: str, *note: str) -> str | None:
    return await ls.act(
        uri, lambda ws, _: dismiss(ws, finding, reason=Reason.parse(reason), note=" ".join(note))
    )


async def review_command(ls: FindingsServer, uri: str, finding: str, verdict: str, *note: str) -> str | None:
    return await ls.act(
        uri, lambda ws, _: review(ws, finding, verdict=Verdict.parse(verdict), note=" ".join(note))
    )


async def address_command(ls: FindingsServer, uri: str, finding: str, *note: str) -> str | None:
    return await ls.act(uri, lambda ws, _: address(ws, finding, note=" ".join(note)))


async def record_command(ls: FindingsServer, uri: str, first: int, last: int, *condition: str) -> str | None:
    """The protocol cannot ask for text. Unless the editor adds a condition, the finding gets a stand-in."""

    def record(ws: Workspace, document: OpenFile) -> list[Finding]:
        if not (ws.repo.root / document.path).exists():
            raise FindingsError("Save the file before you record a finding on it.")
        given = " ".join(condition).strip()
        code = one_line(" ".join(document.text.split("\n")[first - 1 : last]), 80)
        finding = add(ws, f"{document.path}:{first}-{last}", condition=given or f"This needs a look: {code}")
        if not given:
            ws.warn(f"Say what is wrong with `findings edit {finding.id} --condition TEXT`.")
        return [finding]

    return await ls.act(uri, record)


def serve(db: Path | None) -> None:
    server = FindingsServer(db)
    server.feature(types.INITIALIZED)(initialized)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(did_open)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(did_change)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(did_save)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(did_close)
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION)(code_action)
    server.command("findings.dismiss")(dismiss_command)
    server.command("findings.review")(review_command)
    server.command("findings.address")(address_command)
    server.command("findings.record")(record_command)
    server.start_io()
