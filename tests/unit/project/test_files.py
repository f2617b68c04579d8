import codecs
import os
from pathlib import Path

import pytest
import support

from perflint.core.errors import Unreadable
from perflint.project.disk import MOST_BYTES
from perflint.project.files import Files

TEXT = "name = 'café'\nworkers = 4\n"
SAVED = {
    "plain": TEXT.encode(),
    "bom": codecs.BOM_UTF8 + TEXT.encode(),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "lone cr": TEXT.replace("\n", "\r").encode(),
    "mixed ends": TEXT.replace("\n", "\r\n", 1).encode(),
    "latin-1": TEXT.encode("latin-1"),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "utf-16 unmarked": TEXT.encode("utf-16-le"),
    "utf-32": TEXT.encode("utf-32"),
}


def one_file(data, name="a.py"):
    files = support.files_of({name: data})
    return files, os.path.join(files.root, name)


def reason(files, path):
    with pytest.raises(Unreadable) as caught:
        files.text(path)
    return caught.value.reason


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_text_and_is_kept_by_an_edit(form):
    files, path = one_file(SAVED[form])
    assert files.text(path) == TEXT
    assert files.head(path) == TEXT
    assert files.encode(path, TEXT.replace("4", "2")) == SAVED[form].replace(b"4", b"2")


def test_an_inserted_line_leaves_mixed_line_ends_where_they_were():
    files, path = one_file(b"a\r\nb\nc\r\nd")
    assert files.encode(path, "a\nnew\nb\nc\nd") == b"a\r\nnew\nb\nc\r\nd"


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "start",
    ["#" * 79, "# ───────────", "# 🚀🚀", "██╗", "∇f = 2", "训练", "\x1b[0m", "é", "\n\n\n"],
)
def test_unicode_is_never_taken_for_another_encoding(start, codec):
    for text in (start, f'{start}\nopen(name, encoding="latin-1")  # é\n'):
        files, path = one_file(text.encode(codec))
        assert files.text(path) == text


def test_text_that_the_encoding_lacks_is_refused():
    files, path = one_file(SAVED["latin-1"])
    with pytest.raises(Unreadable, match="latin_1"):
        files.encode(path, "'日本'")


@pytest.mark.parametrize("above", ["", "#!/usr/bin/env python\n"])
def test_a_declared_encoding_is_used(above):
    text = f"{above}# -*- coding: cp1251 -*-\nname = 'привет'\n"
    files, path = one_file(text.encode("cp1251"))
    assert files.text(path) == text


@pytest.mark.parametrize("codec", ["nonsense", "zlib", "rot13", "unicode_escape", "utf-7", "idna"])
def test_a_declared_codec_that_is_no_plain_encoding_is_passed_over(codec):
    text = f"# coding: {codec}\nx = '\\x41 +A-'\n"
    files, path = one_file(text)
    assert files.text(path) == text


def test_binary_and_oversized_files_are_refused():
    files = support.files_of({"a.py": b"\x7fELF\0\0\1", "b.py": b"#" * (MOST_BYTES + 1)})
    assert reason(files, files.root + "/a.py") == "it is a binary file"
    assert files.head(files.root + "/a.py") == ""
    assert "over the limit of 8 MiB" in reason(files, files.root + "/b.py")


def test_a_notebook_may_be_larger_than_a_script():
    files, path = one_file(b" " * (MOST_BYTES + 1), "a.ipynb")
    assert len(files.text(path)) == MOST_BYTES + 1


def test_a_named_pipe_is_refused_without_waiting():
    files = support.files_of({})
    os.mkfifo(pipe := files.root + "/pipe.py")
    assert reason(files, pipe) == "it is not a regular file"
    assert not files.is_file(pipe)


def test_nothing_outside_the_project_exists(tmp_path):
    for name in ("project/inside.sh", "project-two/secret.sh"):
        support.write(tmp_path, {name: "echo\n"})
    root, outside = tmp_path / "project", tmp_path / "project-two"
    (root / "file.sh").symlink_to(outside / "secret.sh")
    (root / "folder").symlink_to(outside)
    (root / "alias.sh").symlink_to("inside.sh")
    (root / "loop.sh").symlink_to("loop.sh")
    files = Files(str(root))
    for spelt in ("file.sh", "folder/secret.sh", "../project-two/secret.sh"):
        assert not files.is_file(f"{root}/{spelt}")
        assert reason(files, f"{root}/{spelt}") == "it leads outside the project"
    assert not files.is_file(str(outside / "secret.sh"))
    assert files.list_dir(f"{root}/folder") == files.list_dir(f"{root}/..") == []
    assert files.find("file.sh") == []
    assert files.glob(f"{root}/*.sh") == [f"{root}/alias.sh", f"{root}/inside.sh"]
    assert "symbolic links" in reason(files, f"{root}/loop.sh")
    assert not files.is_file(f"{root}/nul\0.sh")
    assert not files.is_file(f"{root}/{'long' * 5000}")


def test_a_memo_replays_its_questions_and_skips_to_every_asker():
    files, path = one_file("x")
    calls = []

    def parser(path, text):
        calls.append(text)
        raise Unreadable(path, "malformed")

    def compute():
        return files.is_file(files.root + "/missing.py") or files.parse(path, parser)

    for _ in range(2):
        with files.recording() as record:
            assert files.memo("key", compute) is None
        assert record.questions == {("kind", files.root + "/missing.py"), ("text", path)}
        assert record.skipped == {path: "malformed"}
    assert calls == ["x"]


def test_an_overlay_replaces_a_text_and_all_that_was_made_from_it():
    files, path = one_file("old")

    def shout(_, text):
        return text.upper()

    before = files.parse(path, shout), files.fingerprint(("text", path))
    files.set_overlay({path: "new"})
    assert files.parse(path, shout) == "NEW"
    assert files.fingerprint(("text", path)) != before[1]
    assert Path(path).read_text() == "old"
    files.set_overlay({})
    assert (files.parse(path, shout), files.fingerprint(("text", path))) == before


def test_find_matches_whole_components():
    files = support.files_of({"a/tools/train.py": "", "mytools/train.py": "", "pretrain.py": ""})
    assert list(map(support.name_of, files.find("tools/train.py"))) == ["a/tools/train.py"]
