"""The messages of the Language Server Protocol that perflint answers."""

from __future__ import annotations

import os
from importlib.metadata import version

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from perflint.api.unsaved import with_plain_line_ends
from perflint.project.discovery import FOREIGN_FOLDERS
from perflint.project.disk import MOST_BYTES
from perflint.project.kinds import Kind, kind_of
from perflint.report.redact import redact_error
from perflint.report.sanitise import plain
from perflint.server.actions import fix_action, silence_action
from perflint.server.checker import Options, Result
from perflint.server.presenting import Presenter
from perflint.server.schedule import Schedule

PATIENCE_S = 2.0  # how long a request waits for a check that is under way


class Server(LanguageServer):
    def __init__(self, options: Options) -> None:
        super().__init__("perflint", version("perflint-ml"), types.TextDocumentSyncKind.Full)
        self.schedule = Schedule(options, self._show, self._complain)
        self.was_shut_down = False
        self._uris: dict[str, str] = {}  # as the editor spells them, through any links
        self._results: dict[str, Result] = {}  # the latest about each buffer
        self._published: dict[str, list[types.Diagnostic]] = {}

    def edited(self, uri: str, is_open: bool = True) -> None:
        if (path := _path_of(uri)) is None:
            return
        self._uris[path] = uri
        text = self.workspace.get_text_document(uri).source if is_open else None
        is_read = text is not None and len(text) <= MOST_BYTES
        self.schedule.edit(path, with_plain_line_ends(text or "") if is_read else None)

    def can(self, feature: str, ability: str) -> bool:
        """Whether the editor has one of the workspace's abilities."""
        offered = getattr(self.client_capabilities.workspace, feature, None)
        return bool(getattr(offered, ability, False))

    def presenter(self, path: str | None) -> Presenter | None:
        result = self._results.get(path or "")
        return result and self._presenting(result)

    def _presenting(self, result: Result) -> Presenter:
        buffers = dict(self.schedule.buffers)
        return Presenter(result, buffers, self.workspace.position_codec, self._uri_of)

    def _uri_of(self, path: str) -> str:
        return self._uris.get(path) or from_fs_path(path) or path

    def _show(self, result: Result | None, only: str | None) -> None:
        diagnostics = self._presenting(result).diagnostics() if result else {}
        buffers = self.schedule.buffers
        paths = [only] if only else sorted({*diagnostics, *self._published, *buffers})
        for path in paths:
            self._results.pop(path, None)
            if result and path in buffers:
                self._results[path] = result
            self._publish(path, diagnostics.get(path, []))
        if result and not only:
            state = (
                result.view.closing_line() if result.is_final else "Traced the nearest jobs so far."
            )
            self.window_log_message(types.LogMessageParams(types.MessageType.Log, state))
        if self.can("inlay_hint", "refresh_support"):
            self.workspace_inlay_hint_refresh(None)

    def _publish(self, path: str, diagnostics: list[types.Diagnostic]) -> None:
        self._published.pop(path, None)
        if diagnostics:
            self._published[path] = diagnostics
        uri = self._uri_of(path)
        number = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, number)
        )

    def _complain(self, problem: str) -> None:
        message = f"perflint: {plain(redact_error(problem))}"
        self.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))


def serve(options: Options) -> bool:
    """On standard input and output. Returns whether the editor ended it in the proper way."""
    server = Server(options)
    _follow_changes(server)
    _answer_requests(server)
    try:
        server.start_io()
    finally:
        server.schedule.stop()
    return server.was_shut_down


def _follow_changes(server: Server) -> None:
    schedule = server.schedule

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        schedule.start()
        if server.can("did_change_watched_files", "dynamic_registration"):
            comes_or_goes = types.WatchKind.Create | types.WatchKind.Delete
            watcher = types.FileSystemWatcher("**/*", comes_or_goes)
            wanted = types.DidChangeWatchedFilesRegistrationOptions([watcher])
            entry = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, wanted)
            server.client_register_capability(types.RegistrationParams([entry]))

    @server.feature(types.SHUTDOWN)
    def shutdown(_: None) -> None:
        server.was_shut_down = True

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.edited(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        server.edited(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.edited(params.text_document.uri, is_open=False)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(_: types.DidSaveTextDocumentParams) -> None:
        schedule.look_at_disk()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
        paths = (_path_of(c.uri) for c in params.changes if c.type != types.FileChangeType.Changed)
        if any(path and path not in schedule.buffers for path in paths):
            schedule.reread()
        schedule.look_at_disk()

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def configured(_: types.DidChangeConfigurationParams) -> None:
        schedule.look_at_disk()


def _answer_requests(server: Server) -> None:
    schedule = server.schedule

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        presenter = server.presenter(path := _path_of(params.text_document.uri))
        return presenter.hover(path, params.position) if presenter and path else None

    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def hints(params: types.InlayHintParams) -> list[types.InlayHint]:
        await schedule.answered(PATIENCE_S)
        presenter = server.presenter(path := _path_of(params.text_document.uri))
        return list(presenter.hints(path, params.range)) if presenter and path else []

    quick_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)
    async def actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        # Editors also ask on every save, for the kinds that they apply unasked.
        if types.CodeActionKind.QuickFix not in (params.context.only or ["quickfix"]):
            return []
        await schedule.settled(PATIENCE_S)
        presenter = server.presenter(path := _path_of(params.text_document.uri))
        if presenter is None or path is None:
            return []
        # The cursor may be anywhere on the line.
        first, last = params.range.start.line, params.range.end.line
        lines = types.Range(types.Position(first, 0), types.Position(last, MOST_BYTES))
        offered = []
        for number, label in list(presenter.findings_at(path, lines)):
            finding = presenter.result.findings[number]
            outcome = await schedule.fix(presenter.result, number, PATIENCE_S)
            offered.append(fix_action(presenter, finding, label, outcome))
            offered.append(silence_action(presenter, finding, label))
        is_current = presenter.buffers == schedule.buffers
        return [action for action in offered if action and is_current]


def _path_of(uri: str) -> str | None:
    """None for what is no file, is prose or data, or belongs to an installed package."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    if path is None or kind_of(path) is Kind.INERT or FOREIGN_FOLDERS & set(path.split(os.sep)):
        return None
    return os.path.realpath(path)
