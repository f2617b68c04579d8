"""`perflint check --fix` and `--diff`: shows or writes what the analysis worked out."""

from perflint.advice.fixing import Outcome
from perflint.advice.writing import Change, write
from perflint.cli.output_files import is_device, write_private
from perflint.cli.terminal import complain, emit, write_file
from perflint.core.finding import Finding
from perflint.core.own_files import shown_path
from perflint.core.units import plural
from perflint.report.patch import shown_patch, whole_patch
from perflint.report.redact import redact


def preview(outcome: Outcome, output_file: str | None) -> None:
    _explain(outcome)
    count, files = plural(len(outcome.applied), "finding"), plural(len(outcome.changes), "file")
    complain(f"--fix would fix {count} in {files}" if outcome.applied else "nothing to fix")
    if output_file is None:
        emit(shown_diff(outcome.changes))
    elif is_device(output_file):
        write_file(output_file, shown_diff(outcome.changes))
    else:
        write_private(output_file, whole_patch(outcome.changes))


def shown_diff(changes: list[Change]) -> str:
    """The masked diff. Standard error says where a mask keeps it from applying."""
    patch = shown_patch(changes)
    whole = "--diff --output-file FILE writes the whole patch"
    for path in patch.masked:
        complain(f"a changed line of {shown_path(path)} is masked, so it will not apply; {whole}")
    for path in patch.bare:
        complain(
            f"the diff of {shown_path(path)} leaves out context that would be masked, so apply it "
            f"with `patch` or `git apply --unidiff-zero`; {whole}"
        )
    return patch.text


def apply(outcome: Outcome) -> tuple[int, bool]:
    """How many findings were fixed, and whether every file could be written."""
    failed = set()
    for change in outcome.changes:
        for message in write([change]):
            failed.add(change.path)
            complain(f"error: {message}")
    fixed = 0
    for finding, fix in outcome.applied:
        if failed.isdisjoint(edit.span.path for edit in fix.edits):
            fixed += 1
            complain(f"fixed {_named(finding)}: {_masked(fix.description, finding)}")
    _explain(outcome)
    return fixed, not failed


def _explain(outcome: Outcome) -> None:
    for finding, reason in outcome.refused:
        complain(f"left {_named(finding)} alone: {_masked(reason, finding)}")
    if outcome.unsafe_available:
        complain(f"--unsafe-fixes can fix {outcome.unsafe_available} more")


def _named(finding: Finding) -> str:
    span = finding.primary.span
    return f"{finding.code} at {shown_path(span.path)}:{span.line}"


def _masked(text: str, finding: Finding) -> str:
    return redact(text, about=[label.span.path for label in (finding.primary, *finding.related)])
