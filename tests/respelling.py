"""Writes a project again in ways that change nothing of what it does."""

import ast
import builtins
import json
import re

import libcst as cst
import tree_sitter
import tree_sitter_julia

from perflint.models.conventions import conventions

# Each reads like code that matters.
COMMENTS = (
    "# async def serve(): await step()",
    "# def collect(): gc.collect()",
    "# num_workers = 64, OMP_NUM_THREADS=1",
    '# if __name__ == "__main__": Runner(DataLoader(data))',
    "# python other.py --config best.yaml",
    "# for epoch in loader: (",
)
_JULIA = tree_sitter.Parser(tree_sitter.Language(tree_sitter_julia.language()))
_COMMENTED = (".sh", ".sbatch", ".slurm", ".yaml", ".yml", ".toml", ".txt", "Dockerfile")


def with_comments(files, rng):
    def rewrite(name, text):
        if name.endswith(".py"):
            return cst.parse_module(text).visit(_Commenter(rng)).code
        if name.endswith(".ipynb"):
            notebook = json.loads(text)
            for cell in (each for each in notebook["cells"] if each["cell_type"] == "code"):
                cell["source"] = "".join([*cell["source"], "\n", rng.choice(COMMENTS)])
            return json.dumps(notebook, indent=rng.randint(0, 4))
        if name.endswith(".jl"):
            ends = [node.end_byte for node in _julia_nodes(text) if _ends_a_line(node, text)]
            return _inserted(text, [(end, f"  {rng.choice(COMMENTS)}") for end in set(ends)])
        return f"{text}\n{rng.choice(COMMENTS)}\n" if name.endswith(_COMMENTED) else text

    return {name: rewrite(name, text) for name, text in files.items()}


def with_brackets(files, rng):
    def rewrite(name, text):
        if name.endswith(".py"):
            return cst.parse_module(text).visit(_Bracketer(rng)).code
        if not name.endswith(".jl"):
            return text
        nodes = (n for n in _julia_nodes(text) if n.type in ("assignment", "for_binding"))
        values = [node.named_children[-1] for node in nodes if rng.random() < 0.7]
        return _inserted(
            text, [each for v in values for each in ((v.start_byte, "("), (v.end_byte, ")"))]
        )

    return {name: rewrite(name, text) for name, text in files.items()}


def with_other_layout(files, rng):
    def rewrite(name, text):
        if name.endswith(".py"):
            shebang = text.partition("\n")[0] + "\n" if text.startswith("#!") else ""
            return shebang + "\n" * rng.randint(0, 3) + ast.unparse(ast.parse(text)) + "\n"
        if name.endswith(".jl"):
            ends = {node.end_byte for node in _julia_nodes(text) if _ends_a_line(node, text)}
            return _inserted(text, [(end, " \n" * rng.randint(0, 2)) for end in sorted(ends)])
        return text

    return {name: rewrite(name, text) for name, text in files.items()}


def with_other_names(files, rng):
    """Renames the variables that follow no convention, and that nothing else can refer to."""

    def rewrite(name, text):
        others = "\n".join(each for key, each in files.items() if key != name)
        free = _python_variables(text) if name.endswith(".py") else set()
        free |= _julia_variables(text) if name.endswith(".jl") else set()
        new = {
            old: "q" + "".join(rng.choices("jkqxz", k=7))
            for old in sorted(free - set(re.findall(r"\w+", others)))
            if not any(each.holds(old) for each in conventions().values())
        }
        if name.endswith(".py"):
            return cst.parse_module(text).visit(_Renamer(new)).code
        nodes = _julia_nodes(text) if new else ()
        renamed = [n for n in nodes if n.type == "identifier" and n.text.decode() in new]
        source = text.encode()
        for node in sorted(renamed, key=lambda node: -node.start_byte):
            word = new[node.text.decode()].encode()
            source = source[: node.start_byte] + word + source[node.end_byte :]
        return source.decode()

    return {name: rewrite(name, text) for name, text in files.items()}


class _Commenter(cst.CSTTransformer):
    def __init__(self, rng):
        self.rng = rng

    def leave_SimpleStatementLine(self, _, line):
        above = cst.EmptyLine(comment=cst.Comment(self.rng.choice(COMMENTS)))
        after = cst.TrailingWhitespace(
            cst.SimpleWhitespace("  "), cst.Comment(self.rng.choice(COMMENTS))
        )
        lines = [*line.leading_lines, above]
        return line.with_changes(leading_lines=lines, trailing_whitespace=after)


class _Bracketer(cst.CSTTransformer):
    FIELDS = ("value", "test", "iter", "left", "right", "expression")
    HOLDERS = (cst.Assign, cst.AugAssign, cst.Arg, cst.Return, cst.Expr, cst.If, cst.While)
    HOLDERS += (cst.For, cst.BinaryOperation, cst.Await)

    def __init__(self, rng):
        self.rng = rng

    def on_leave(self, _, node):
        for name in self.FIELDS if isinstance(node, self.HOLDERS) else ():
            part = getattr(node, name, None)
            if isinstance(part, cst.BaseExpression) and self.rng.random() < 0.5:
                left, right = [cst.LeftParen(), *part.lpar], [*part.rpar, cst.RightParen()]
                node = node.with_changes(**{name: part.with_changes(lpar=left, rpar=right)})
        return node


class _Renamer(cst.CSTTransformer):
    def __init__(self, new):
        self.new = new

    def leave_Name(self, _, name):
        return name.with_changes(value=self.new.get(name.value, name.value))


def _python_variables(text):
    """The top level of a file without loops or functions may be settings, read by their names."""
    nodes = list(ast.walk(ast.parse(text)))
    is_program = any(isinstance(node, ast.For | ast.While | ast.With) for node in nodes)
    scopes = nodes[:1] if is_program else [n for n in nodes if isinstance(n, ast.FunctionDef)]
    fields = [line for n in nodes if isinstance(n, ast.ClassDef) for line in n.body]
    fields = [line for line in fields if not isinstance(line, ast.FunctionDef)]
    spelt = " ".join(
        str(value)
        for node in nodes
        if not isinstance(node, ast.Name)
        for _, value in ast.iter_fields(node)
        if isinstance(value, str)
    )
    fixed = {*re.findall(r"\w+", spelt), *dir(builtins), *_stored(fields)}
    return {name for name in _stored(scopes) - fixed if not name.startswith("_")}


def _stored(roots):
    nodes = (node for root in roots for node in ast.walk(root) if isinstance(node, ast.Name))
    return {node.id for node in nodes if isinstance(node.ctx, ast.Store)}


def _julia_variables(text):
    nodes = list(_julia_nodes(text))
    bindings = (node for node in nodes if node.type in ("assignment", "for_binding"))
    bound = {n.children[0].text.decode() for n in bindings if n.children[0].type == "identifier"}
    # Keywords, fields, symbols and imports go by their names.
    fixed = re.findall(r"(?:[.:]|[(,;]\s*(?=\w+\s*=[^=])|;\s*)(\w+)", text)
    fixed += re.findall(r"\w+", " ".join(re.findall(r"(?s)\bstruct\b.*?\bend\b", text)))
    return bound - {*fixed, "_"}


def _julia_nodes(text):
    pending = [_JULIA.parse(text.encode()).root_node]
    while pending:
        node = pending.pop()
        yield node
        pending += node.children


def _ends_a_line(node, text):
    is_statement = node.type in ("assignment", "compound_assignment_expression", "call_expression")
    return is_statement and text.encode()[node.end_byte :].startswith(b"\n")


def _inserted(text, additions):
    source = text.encode()
    for position, added in sorted(additions, reverse=True):
        source = source[:position] + added.encode() + source[position:]
    return source.decode()
