import json
import tomllib

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from perflint.core.command import Environment, Setting
from perflint.core.values import Const, Unknown
from perflint.project.files import Files
from perflint.trace.config.json_reader import parse_json
from perflint.trace.config.nodes import Items, Table, node_at, value_at
from perflint.trace.config.read import read_config, read_documents, read_dotenv
from perflint.trace.config.yaml_reader import parse_yaml


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return str(tmp_path / name), Files(str(tmp_path))

    return save


def plain(node):
    if isinstance(node, Table):
        return {key: plain(entry) for key, entry in node.entries.items()}
    return [plain(item) for item in node.items] if isinstance(node, Items) else node.value.value


def covered(text, span):
    assert span.line == span.end_line
    return text.split("\n")[span.line - 1][span.column - 1 : span.end_column - 1]


@pytest.mark.parametrize(
    ("name", "text", "label"),
    [
        ("a.yaml", "data:\n  workers: 16  # many\n", "data.workers"),
        ("a.yaml", "é: {ü😀: x, n: '16'}\n", "é.n"),
        ("a.yaml", 'a: "x\u2028y"\nb: &w !!str "16"\n', "b"),
        ("a.yml", "a:\n- x\n- n: &w 16\n", "a.1.n"),
        ("a.yaml", "a: |  # note\n    16\n\nb: 1\n", "a"),
        ("a.json", '{"é\\n": 1, // why\n "a": [0, {"n": "16"},]}', "a.1.n"),
        ("a.toml", "[a]\n'é' = {b = 'ü', n = 16}\n", "a.é.n"),
        ("a.toml", '[[a]]\nn = 1\n[[a]]\n[a.b]\nc.n = [ # x\n 1, "16"]\n', "a.1.b.c.n.1"),
        ("a.ini", "; x\n[data]\nWorkers : 16\n", "data.workers"),
    ],
)
def test_a_value_knows_its_place_and_key(saved, name, text, label):
    value = value_at(read_config(*saved(name, text)), *label.split("."))
    assert int(value.value) == 16
    assert (covered(text, value.origin.span), value.origin.label) == ("16", label)
    assert value.origin.editable


DATA = st.dictionaries(
    st.text("abc", min_size=1),
    st.recursive(
        st.none()
        | st.booleans()
        | st.integers()
        | st.floats(allow_nan=False, allow_infinity=False)
        | st.text("0x1e._ no"),
        lambda inner: st.lists(inner) | st.dictionaries(st.text("ab1 é"), inner),
        max_leaves=10,
    ),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(DATA)
def test_values_agree_with_the_real_loaders(data):
    assert plain(parse_yaml("a", yaml.safe_dump(data))[0]) == data
    assert plain(parse_json("a", json.dumps(data, indent=1))[0]) == data


def test_anchors_merges_and_spellings_agree_with_pyyaml():
    text = (
        "a: &a {n: 1, m: 1}\nb: &b {n: 2, k: 2}\nc:\n  m: 3\n  <<: [*a, *b]\n"
        "d: [010, 0x10, 1_0, 1e3, 1.5e+3, 08, yes, Off, ~, '', !!int '4', 0o7]\n"
    )
    assert plain(parse_yaml("a", text)[0]) == yaml.safe_load(text)


def test_toml_agrees_with_tomllib(saved):
    text = 'a.b = """x\ny"""\n"c.d" = [1.5, {e = true}]\n[[f]]\ng = 0x10\n'
    assert plain(read_config(*saved("a.toml", text))) == tomllib.loads(text)


def test_empty_documents_are_left_out(saved):
    documents = read_documents(*saved("a.yaml", "---\n# none\n---\na: 1\n---\nb: 2\n---\n"))
    assert [plain(document) for document in documents] == [{"a": 1}, {"b": 2}]


@pytest.mark.parametrize(
    "value", ["!ENV ${N}", "!mul [2, 4]", "!!python/name:a.b ''", "'{{ n }}'", "&x [*x]", ".inf"]
)
def test_a_computed_value_is_unknown(value):
    (document,) = parse_yaml("a", f"n: {value}\nm: 1\n")
    assert isinstance(value_at(document, "n") or value_at(document, "n", "0"), Unknown)
    assert value_at(document, "m").value == 1


def test_a_tagged_table_keeps_its_keys():
    assert value_at(parse_yaml("a", "a: !new:Loader\n  n: 4\n")[0], "a", "n").value == 4


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))
TOWER = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(300))


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.yaml", "cpu: {{ cpus }}\n", "template"),
        ("a.yaml", 'cpu: "{{ .Values.cpu }}"\n', "template"),
        ("a.yaml", "{% if a %}\nb: 1\n{% endif %}\n", "template"),
        ("a.yaml", "a: 1\n b: 2\n", "invalid YAML at line 2"),
        ("a.yaml", "a: *b\n", "line 1: an alias names no anchor"),
        ("a.yaml", BOMB, "aliases"),
        ("a.yaml", TOWER, "levels deep"),
        ("a.yaml", "[" * 100_000, "nest"),
        ("a.json", "[" * 100_000, "levels deep"),
        ("a.json", '{"a": 1\n "b": 2}', "invalid JSON at line 2"),
        ("a.json", '{"a": ', "invalid JSON at line 1"),
        ("a.toml", "a = " + "[" * 100_000, "levels deep"),
        ("a.toml", "a." * 50_000 + "a = 1", "levels deep"),
        ("a.toml", "a = 1\nb =\n", "line 2"),
        ("a.ini", "a = 1\n", "invalid INI at line 1"),
    ],
    ids=range(15),
)
def test_an_unreadable_file_is_skipped_with_its_cause(saved, name, text, reason):
    path, files = saved(name, text)
    assert read_config(path, files) is None
    assert reason in files.skipped[path]


def test_a_missing_key_is_none():
    (document,) = parse_yaml("a", "a: [1]\n")
    assert [node_at(document, *keys) for keys in ("b", "a1", "a0x")] == [None] * 3


def test_dotenv(saved):
    text = (
        "# A=0\nexport A = 16 # many\nB=\"x\\n#y\"\nC='${A}'\nD=${A}\nE=${N:-2}x${M}\n"
        "F= # none\nG=a#b c\nH=$(nproc)\n"
    )
    env = Environment().with_settings(Setting("M", Const(3)))
    found = read_dotenv(*saved(".env", text), env)
    assert isinstance(found.pop("H").value, Unknown)
    assert {name: setting.value.value for name, setting in found.items()} == {
        **{"A": "16", "B": "x\n#y", "C": "${A}", "D": "16"},
        **{"E": "2x3", "F": "", "G": "a#b c"},
    }
    assert covered(text, found["D"].value.origin.span) == "16"
