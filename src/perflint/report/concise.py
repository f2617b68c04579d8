"""One line for each finding and each cause of an incomplete job, which editors can jump to."""

from perflint.report import incomplete
from perflint.report.full import heading
from perflint.report.sanitise import plain, without_workflow_commands
from perflint.report.view import View, where_it_holds


def render(view: View) -> str:
    lines = [
        f"{view.where(finding.primary.span)}: {heading(finding, view)} "
        f"{plain('; '.join(filter(None, (finding.message, finding.advice))))}"
        f"{plain(f' (on {held})' if (held := where_it_holds(finding)) else '')}\n"
        for finding in view.findings
    ]
    lines += [
        f"{view.where(incomplete.place_of(jobs[0]))}: {view.style.paint('incomplete', 'bold')} "
        f"{plain(f'{incomplete.titles(jobs)}: {incomplete.spelt(jobs[0].gaps[0])}')}\n"
        for jobs in incomplete.by_gap(view.incomplete)
    ]
    return without_workflow_commands("".join(lines))
