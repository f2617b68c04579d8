"""Files of variables that a launcher or a container's engine is told to read."""

from perflint.trace.config.dotenv import expand_all, parse_literal
from perflint.trace.config.read import read_dotenv
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.paths import find_file
from perflint.trace.launch.commands.words import Word


def with_env_file(name: Word, call: Call, process: Process, literal: bool = False) -> Call:
    """With `literal`, quotes, comments and `$` are part of a value, as `docker run` has it."""
    files = process.tracing.files
    found = find_file(name, call, files)
    if found is None:
        return call.opened_by(name.outline.replace("\0", "*"))
    if literal:
        return call.setting(
            *expand_all(files.parse(found.path, parse_literal) or [], None).values()
        )
    return call.setting(*read_dotenv(found.path, files).values())
