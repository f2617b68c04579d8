"""Manifests that a script makes: one in the project's files is a job without any script."""

from __future__ import annotations

from dataclasses import replace

from perflint.core.command import Environment
from perflint.core.resources import Resources
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.words import outline
from perflint.trace.launch.containers.kubernetes import trace_documents
from perflint.trace.launch.containers.templates import documents_in, extent
from perflint.trace.launch.kinds import is_workload

_APPLIES = ("apply", "create", "replace")


def run_kubectl(options: Options, call: Call, process: Process) -> None:
    verb = options.rest[0].text if options.rest else ""
    if verb in ("exec", "run") and any(each.suffix.endswith(".py") for each in options.rest):
        process.gap(call.span, f"`kubectl {verb}` is not a launcher that is modelled")
    for option in options.every("-f", "--filename") if verb in _APPLIES else ():
        name = option.value.outline
        text = call.stdin if name == "-" else call.written.get(name)
        if not text or not is_workload(outline(text)):
            continue
        site = extent(text) or call.span
        documents = documents_in(text, site)
        if not documents:
            process.gap(call.span, "the manifest that it applies cannot be read")
            continue
        if site.path != call.span.path:
            process.tracing.launched.add(site.path)
        resources = Resources(call.resources.hardware)
        fresh = replace(call, env=Environment(), resources=resources, span=site, stdin=None)
        trace_documents(documents, fresh, process)
