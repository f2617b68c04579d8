"""Begins a job in the middle of the one that submits it."""

from collections.abc import Iterator
from contextlib import contextmanager

from perflint.core.job import Job
from perflint.trace.context import Tracing
from perflint.trace.timeline import Timeline


@contextmanager
def submitted(job: Job, tracing: Tracing) -> Iterator[Timeline]:
    """A job that this one hands to a scheduler, an engine or a cloud, to run apart from it."""
    submitter = tracing.job
    try:
        yield tracing.begin(job)
    finally:
        # The job being traced is the last, so the submitter goes back there.
        tracing.jobs.remove(submitter)
        tracing.jobs.append(submitter)
