"""The manual's page of stated counts, from rules/stated.yaml."""

# ruff: noqa: E501

from library_tables import table

from perflint.models.stated import stated_names

_PAGE = """\
# Stated counts

A job that is given `dataloader_num_workers: 64` almost surely starts 64 workers in each rank,
whether the reader is an installed package, a registry or code beyond the step limit. So where the
trace is lost, perflint uses the counts that the job is given, and prints that assumption with the
finding. A traced value always wins.

## What a job is given

Its flags, its `key=value` and `KEY.NAME value` overrides, and the YAML, TOML and JSON files that
its command line names, with the files that they extend and Hydra's `defaults`. A Python file counts
after a flag such as `--config`, or in a folder such as `configs`. So do the configs that the
program is seen to load, and the settings that it hands to code that is not followed, defaults
included. A key in any other file is no evidence. An override that cannot be read makes its own key
unknown, and arguments that cannot be read at all are taken to override nothing.

## A program whose trace is lost

| The code | What perflint does |
|---|---|
| Reads `cfg.data.workers` from an object that the trace has lost | Gives it the stated count of that name, and goes on tracing |
| Makes a loader whose count stays unknown | Gives it the stated count of loader workers |
| Has `DataLoader(num_workers=cfg.data.procs)` or `Pool(cfg.nproc)` in a function that was not reached | Learns what the key means. The pool is started by one rank, and only for a count on the line or in a config |
| Hands its settings to a library without a model, or never reads them | Starts a loader for a usual name |
| Divides the key by a count of ranks, in code that was not reached | Divides it too |
| Takes a `min` of it there, or gives it to threads | Does not use it |
| Assigns to the key | Uses the new value. A 0 or 1 in a copy of the settings, or behind a switch that cannot be read, is passed over |
| Makes a loader of known size | Uses no stated count, unless a loader that was not reached takes another key |
| Fits an estimator that has no model and was given `n_jobs` | Starts that many workers, each with a copy of the data |
| Asks for its rank in a tensor, pipeline or context-parallel group | Gives 0, unless the job makes that group larger than one rank |
| Looks up a class by name, in a registry or a module that the trace has lost | Takes the project's only class of that name |

A job that rests on a count which nothing was seen to read is [incomplete](output.md).

## A program that is not in the project

It is taken to train if a launcher starts it as ranks, if its name or subcommand says so, or if it
is given a loader's workers. It then has:

- its launcher's ranks, or else those that a setting such as `trainer.devices` asks for
- the threads that `OMP_NUM_THREADS`, `MKL_NUM_THREADS` or `OPENBLAS_NUM_THREADS` ask for
- one loader in each rank. Of the counts for training and validation it takes the larger, since
  those take turns. Of other sections, which may be alternatives, it takes the smallest.

A command such as `acme launch --nproc_per_node 8 train.py` is taken for a launcher, and its script
is traced as that many ranks.

## Names

A name is cut into lower-case words at `_`, `-` and changes of case.

{names}"""


def stated_page() -> str:
    names = stated_names()
    workers, configs, programs = names.workers, names.configs, names.programs
    rows = {
        "A count of workers has one of": workers.nouns,
        "It may also have": workers.fillers,
        "Words for a loader, in the name or a section above it": workers.loaders,
        "Words for stages that take turns": workers.stages,
        "A bare `num_workers` is a loader's in a rank, or beside a key with": workers.beside,
        "It is not, beside a key with": workers.other_neighbours,
        "Sections whose workers are something else": workers.other_sections,
        "Keys that give the ranks": names.ranks,
        "The same, on the line of an unknown command or if the job's modules start ranks": names.own_ranks,
        "Words of the keys that are filled in when the code reads them": names.counts,
        "Keys that name the files which a config extends": configs.inherits,
        "Words of a flag that names a config": configs.flags,
        "Words of a flag that names an output": configs.outputs,
        "Words of a command that trains": programs.verbs,
        "Words of a command that starts a script as ranks": programs.launchers,
        "Commands that only handle files": programs.tools,
        "Libraries that only record the settings that they are handed": programs.recorders,
        "Words of a function that does the same": programs.recording,
        "Pools of processes, in code that was not reached": names.code.pools,
        "Calls that start ranks, in such code": names.code.rank_starters,
        "Words of a divisor that shares a count among the ranks": names.code.rank_counts,
    }
    groups = names.code.model_groups.items()
    rows |= {f"Keys that size a {kind}-parallel group": keys for kind, keys in groups}
    cells = [(what, ", ".join(f"`{word}`" for word in words)) for what, words in rows.items()]
    return _PAGE.format(names=table(("What", "Words"), cells))
