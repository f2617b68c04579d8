"""How long the language server takes to answer an edit, from the key to the diagnostics."""

import asyncio
import statistics
import time

from editing import editor_in

EDITS = 4  # by turns, one adds the fault and one takes it away
# Every job that reads one of these files runs the line, so each edit changes all of them.
EDITED = ("yolov5/train.py", "yolov5/utils/dataloaders.py")
LINE = "\nimport torch\n"


def seconds_for_edits(folder, hardware, cache):
    """For each file, the medians until the finding comes or goes, and until all jobs are traced."""

    async def timed(editor, name, text, is_faulty):
        start = time.perf_counter()
        fault = "\nimport torch; torch.set_num_threads(200)\n"
        editor.type(name, text.replace(LINE, fault, 1) if is_faulty else text)
        await editor.until(lambda: _has_fault(editor, name) == is_faulty)
        shown = time.perf_counter() - start
        await editor.settled()
        return shown, time.perf_counter() - start

    async def session():
        medians, environment = {}, {"PERFLINT_CACHE_DIR": str(cache)}
        async with editor_in(folder, "--hardware", hardware, env=environment) as editor:
            for name in EDITED:
                editor.open(name)
            for name in EDITED:
                await editor.until(lambda name=name: _has_fault(editor, name) is False)
                await editor.settled()
                text = editor.texts[name]
                times = [await timed(editor, name, text, n % 2 == 0) for n in range(EDITS)]
                medians[name] = tuple(map(statistics.median, zip(*times, strict=True)))
        return medians

    return asyncio.run(session())


def _has_fault(editor, name):
    """None until the latest text has been answered."""
    latest = editor.published.get(editor.uri(name))
    if latest is None or latest.version != editor.versions[name]:
        return None
    return any(found.code in ("CPU001", "CPU002") for found in latest.diagnostics)
