from built_jobs import findings, group, number, ranks, start
from support import check, machine, where

from perflint.checks.merge import folded, merge
from perflint.core.job import Role


def launched_with(rank_count, workers):
    job, main = start(machine(16))
    with ranks(main, rank_count) as rank, group(rank, Role.LOADER, workers):
        pass
    return findings(job)


def test_one_count_met_by_two_jobs_gives_the_graver_finding_in_either_order():
    workers = number(12)
    both = launched_with(2, workers) + launched_with(8, workers)
    assert [finding.evidence.demand for finding in merge(both)] == [8 * 13]
    assert merge(both) == merge(reversed(both))


def test_different_counts_stay_apart():
    assert len(merge(launched_with(2, 12) + launched_with(2, 12))) == 2


def test_launch_scripts_that_ask_too_much_of_one_call_are_shown_as_one():
    source = """
    import argparse, torch
    parser = argparse.ArgumentParser()
    parser.add_argument("--workers", type=int)
    for batch in torch.utils.data.DataLoader(data, num_workers=parser.parse_args().workers):
        pass
    """
    scripts = {f"run{n}.sh": f"python train.py --workers {n}" for n in (30, 50, 40)}
    found = check({"train.py": source, **scripts})
    (shown,) = folded(found)
    others = [where(span) for span, text in shown.related if text.startswith("likewise")]
    assert (len(found), where(shown.primary.span)) == (3, "run50.sh:1")
    assert others == ["run30.sh:1", "run40.sh:1"]
