"""Checks each library's model against the source of the release it names: `make signatures`."""

import gc
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import click
import yaml
from signatures.comparison import Comparison
from signatures.definitions import Definitions
from signatures.releases import unpacked

from perflint.models.catalogue import Catalogue

KNOWN = yaml.safe_load(Path(__file__).with_name("known.yaml").read_text())
LIBRARIES = {library.library: library for library in Catalogue().bundled()}


def root_of(package):
    library = LIBRARIES.get(package)
    if library is None or package in KNOWN["not_downloaded"]:
        return None
    distribution = KNOWN["distributions"].get(package) or library.distribution or package
    folder = unpacked(distribution, library.tested)
    # A source archive may keep its packages one level down.
    roots = (folder, folder / "src", folder / "python", *folder.glob("python/*_module"))
    return next((root for root in roots if (root / package).is_dir()), folder)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(LIBRARIES)), metavar="[LIBRARY]...")
def main(names):
    gc.disable()  # the parsed files all stay alive, and scanning them doubles the time
    comparison = Comparison(LIBRARIES.values(), Definitions(root_of), KNOWN["stand_ins"])
    chosen = [name for name in names or LIBRARIES if name not in KNOWN["not_downloaded"]]
    excused = [pattern for group in KNOWN["excused"].values() for pattern in group]
    used, faults = set(), 0
    for name in chosen:
        for subject, problem in dict.fromkeys(comparison.mismatches(LIBRARIES[name])):
            excuses = {each for each in excused if each == subject or fnmatchcase(subject, each)}
            used |= excuses
            if not excuses:
                faults += 1
                print(f"{name}.yaml: {subject} {problem}", flush=True)
    for pattern in () if names else sorted(set(excused) - used):
        faults += 1
        print(f"known.yaml: {pattern} excuses nothing")
    print(
        f"{len(chosen)} libraries: {comparison.names_found} names found, "
        f"{comparison.signatures_compared} signatures compared, {len(used)} excuses used, "
        f"{faults} mismatches"
    )
    sys.exit(bool(faults))


main()
