"""Quick fixes and suppressions as code actions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from lsprotocol import types

from perflint.core.finding import Finding, Label
from perflint.core.own_files import shown_path
from perflint.report.redact import redact
from perflint.report.sanitise import plain
from perflint.report.suppressions import UNUSED
from perflint.server.presenting import Presenter
from perflint.server.silencing import silenced

if TYPE_CHECKING:
    from perflint.advice.fixing import Outcome


def fix_action(
    presenter: Presenter, finding: Finding, label: Label, outcome: Outcome | None
) -> types.CodeAction | None:
    """Only a fix that the analysis has confirmed, as `--fix` would write it."""
    if outcome is None or not outcome.applied:
        return None
    fix = outcome.applied[0][1]
    description = redact(fix.description, about=[edit.span.path for edit in fix.edits])
    title = f"Fix {finding.code}{'' if fix.safe else ' (unsafe)'}: {description}"
    texts = {change.path: (change.old_text, change.new_text) for change in outcome.changes}
    action = _action(presenter, finding, label, title, texts)
    if action is not None:
        action.is_preferred = fix.safe  # editors apply a preferred action without asking
    return action


def silence_action(presenter: Presenter, finding: Finding, label: Label) -> types.CodeAction | None:
    """A comment at any of a finding's marks silences it. The one at hand is tried first."""
    if finding.code == UNUSED:
        return None
    for span, _ in (label, finding.primary, *finding.related):
        old = presenter.result.view.report.text(span.path)
        if old and (new := silenced(span.path, old, span.line, finding.code)):
            where = "here" if span == label.span else f"at {shown_path(span.path)}:{span.line}"
            title = f"Ignore {finding.code} {where}"
            return _action(presenter, finding, label, title, {span.path: (old, new)})
    return None


def _action(
    presenter: Presenter,
    finding: Finding,
    label: Label,
    title: str,
    texts: Mapping[str, tuple[str, str]],
) -> types.CodeAction | None:
    if any(presenter.buffers.get(path, old) != old for path, (old, _) in texts.items()):
        return None
    changes = {presenter.uri_of(p): presenter.places.edits(*pair) for p, pair in texts.items()}
    diagnostic = presenter.diagnostic(finding, label)
    return types.CodeAction(
        plain(title),
        types.CodeActionKind.QuickFix,
        diagnostics=[diagnostic] if diagnostic else None,
        edit=types.WorkspaceEdit(changes),
    )
