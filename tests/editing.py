"""An editor's end of the protocol: pygls's client, talking to a real `perflint server`."""

import asyncio
import contextlib
import os
import sys
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

PATIENCE_S = 120
EVERYWHERE = types.Range(types.Position(0, 0), types.Position(10**6, 0))


class Editor(LanguageClient):
    def __init__(self, folder):
        super().__init__("test", "1")
        self.folder = Path(folder)
        self.texts, self.versions, self.published, self.messages = {}, {}, {}, []
        self.status, self.log = None, []
        self._news = asyncio.Event()

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.published[params.uri] = params
            self._news.set()

        @self.feature(types.WINDOW_SHOW_MESSAGE)
        def shown(params):
            self.messages.append(params.message)
            self._news.set()

        @self.feature(types.WINDOW_LOG_MESSAGE)
        def logged(params):
            self.log.append(params.message)
            self._news.set()

    async def settled(self):
        """After an answer to the latest text: waits until no job is left to trace."""
        await self.hover(next(iter(self.texts)), 0, 0)  # the log follows the diagnostics
        await self.until(lambda: self.log and "so far" not in self.log[-1])

    async def server_exit(self, server):
        self.status = server.returncode

    def uri(self, name):
        return (self.folder / name).as_uri()

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def open(self, name, text=None):
        self.texts[name] = (self.folder / name).read_text() if text is None else text
        self.versions[name] = 1
        item = types.TextDocumentItem(self.uri(name), "", 1, self.texts[name])
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, name, text):
        self.texts[name] = text
        self.versions[name] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def replace(self, name, old, new):
        assert old in self.texts[name]
        self.type(name, self.texts[name].replace(old, new))

    def close(self, name):
        self.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def apply(self, action):
        """Only to open files, and only edits of whole lines."""
        for name in list(self.texts):
            lines = self.texts[name].splitlines(keepends=True)
            for edit in reversed(action.edit.changes.get(self.uri(name), [])):
                start, end = edit.range.start, edit.range.end
                lines[start.line : end.line + bool(end.character)] = [edit.new_text]
            self.type(name, "".join(lines))

    async def until(self, holds):
        async with asyncio.timeout(PATIENCE_S):
            while not holds():
                self._news.clear()
                await self._news.wait()

    async def shows(self, name, *codes):
        """Waits until a file's latest text has just these diagnostics, and returns them."""

        def holds():
            latest = self.published.get(self.uri(name))
            is_fresh = latest and latest.version in (None, self.versions.get(name))
            return is_fresh and [found.code for found in latest.diagnostics] == list(codes)

        try:
            await self.until(holds)
        except TimeoutError:
            raise AssertionError((self.published, self.messages)) from None
        return self.published[self.uri(name)].diagnostics

    async def hover(self, name, line, character):
        at = types.HoverParams(self.document(name), types.Position(line, character))
        return await self.text_document_hover_async(at)

    async def hints(self, name):
        asked = types.InlayHintParams(self.document(name), EVERYWHERE)
        found = await self.text_document_inlay_hint_async(asked)
        return [(hint.position.line, hint.position.character, hint.label) for hint in found]

    async def actions(self, name, line):
        at = types.Range(types.Position(line, 0), types.Position(line, 0))
        asked = types.CodeActionParams(self.document(name), at, types.CodeActionContext([]))
        return await self.text_document_code_action_async(asked)


@contextlib.asynccontextmanager
async def editor_in(folder, *options, env=None, program=("-m", "perflint")):
    editor = Editor(folder)
    environment = {**os.environ, "PERFLINT_DEBUG": "", **(env or {})}
    await editor.start_io(
        sys.executable, "-P", *program, "server", *options, cwd=folder, env=environment
    )
    try:
        start = types.InitializeParams(types.ClientCapabilities(), root_uri=editor.uri("."))
        await editor.initialize_async(start)
        editor.initialized(types.InitializedParams())
        yield editor
    finally:
        await editor.shutdown_async(None)
        editor.exit(None)
        await editor.stop()
