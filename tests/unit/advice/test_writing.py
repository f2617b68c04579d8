import errno
import os

import pytest

from perflint.advice.writing import Change, write


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "run.sh"
    path.write_bytes(b"a\r\nold")
    return path


def change(path):
    return Change(str(path), b"a\r\nold", b"a\r\nnew", "a\nold", "a\nnew")


def assert_untouched(script, content=b"a\r\nold"):
    assert script.read_bytes() == content
    assert os.listdir(script.parent) == ["run.sh"]


def test_the_mode_is_kept_and_a_link_stays_a_link(script):
    script.chmod(0o750)
    link = script.with_name("link.sh")
    link.symlink_to(script)
    assert write([change(link)]) == []
    assert (script.read_bytes(), script.stat().st_mode & 0o777) == (b"a\r\nnew", 0o750)
    assert link.is_symlink()


def test_a_file_that_changed_is_left(script):
    script.write_bytes(b"edited")
    assert "changed after it was read" in write([change(script)])[0]
    assert_untouched(script, b"edited")


def test_a_read_only_file_is_left(script):
    script.chmod(0o444)
    assert write([change(script)]) == ["run.sh was left as it is: it is read-only"]
    assert_untouched(script)


def test_a_full_disk_loses_nothing(script, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert write([change(script)]) == ["run.sh was left as it is: No space left on device"]
    assert_untouched(script)
