"""How long the language server takes to answer an edit, from the key to the diagnostics."""

import asyncio
import statistics
import time

from editing import editor_in

REPEATS = 5
# For each file, a text in it and what the edits put there.
EDITS = {
    "yolov5/train.py": ("'--workers', type=int, default=8", "'--workers', type=int, default={}"),
    "yolov5/utils/dataloaders.py": ("nd = torch.cuda.device_count()", "nd = {}"),
}


def seconds_for_edits(folder, hardware, cache):
    """The median for each file, with both open."""

    async def answered(editor, name):
        def is_fresh():
            latest = editor.published.get(editor.uri(name))
            return latest and latest.version == editor.versions[name]

        await editor.until(is_fresh)

    async def session():
        medians, environment = {}, {"PERFLINT_CACHE_DIR": str(cache)}
        async with editor_in(folder, "--hardware", hardware, env=environment) as editor:
            for name in EDITS:
                editor.open(name)
            for name, (old, new) in EDITS.items():
                await answered(editor, name)
                text, times = editor.texts[name], []
                assert old in text
                for number in range(REPEATS):
                    start = time.perf_counter()
                    editor.type(name, text.replace(old, new.format(20 + number)))
                    await answered(editor, name)
                    times.append(time.perf_counter() - start)
                medians[name] = statistics.median(times)
        return medians

    return asyncio.run(session())
