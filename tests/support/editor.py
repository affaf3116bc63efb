"""An editor that drives `findings lsp` in a process of its own, through pygls's client."""

import asyncio
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from tests.support.project import FINDINGS

PATIENCE = 60


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder = client, folder
        self.published, self.messages = asyncio.Queue(), asyncio.Queue()
        self._version = 0
        client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.published.put_nowait(params)
        )
        client.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: self.messages.put_nowait(params.message))

    def uri(self, name):
        return (self.folder / name).as_uri()

    async def diagnostics(self, name, until=lambda diagnostics: True):
        """The next diagnostics of the file that pass the test."""
        while True:
            published = await asyncio.wait_for(self.published.get(), PATIENCE)
            if published.uri == self.uri(name) and until(published.diagnostics):
                return list(published.diagnostics)

    async def open(self, name, text=None):
        text = (self.folder / name).read_bytes().decode() if text is None else text
        item = types.TextDocumentItem(self.uri(name), "python", 0, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.diagnostics(name)

    async def type(self, name, text):
        while not self.published.empty():
            self.published.get_nowait()
        self._version += 1
        document = types.VersionedTextDocumentIdentifier(self._version, self.uri(name))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return await self.diagnostics(name)

    async def hover(self, name, line):
        where = types.HoverParams(types.TextDocumentIdentifier(self.uri(name)), types.Position(line - 1, 8))
        hover = await self.client.text_document_hover_async(where)
        return hover and hover.contents.value

    async def actions(self, name, line):
        selection = types.Range(types.Position(line - 1, 0), types.Position(line, 0))
        document = types.TextDocumentIdentifier(self.uri(name))
        params = types.CodeActionParams(document, selection, types.CodeActionContext([]))
        return await self.client.text_document_code_action_async(params)

    async def choose(self, name, line, words, *more):
        [action] = [each for each in await self.actions(name, line) if words in each.title]
        params = types.ExecuteCommandParams(action.command, [*action.arguments, *more])
        return await self.client.workspace_execute_command_async(params)


@asynccontextmanager
async def editor_in(folder, encoding="utf-16"):
    editor = Editor(LanguageClient("editor", "1"), folder)
    await editor.client.start_io(*FINDINGS, "lsp")
    general = types.GeneralClientCapabilities(position_encodings=[encoding])
    await editor.client.initialize_async(types.InitializeParams(types.ClientCapabilities(general=general)))
    editor.client.initialized(types.InitializedParams())
    try:
        yield editor
    finally:
        await asyncio.wait_for(editor.client.shutdown_async(None), PATIENCE)
        editor.client.exit(None)
        await editor.client.stop()
