"""Values that need no heap, defaults that are not made, and callables that are no functions."""

import pytest
from unit.trace.julia.julia_pairs import Case

SCRATCH = "work(i) = (b = zeros(500); rand!(b); sum(b))\n"


@pytest.mark.parametrize(
    ("annotation", "start", "codes"),
    [
        ("", "[1.0, 2.0]", {"GC009"}),
        ("", "ntuple(i -> 0.0, 3)", set()),
        ("", "map(i -> 2i, (1, 2, 3))", set()),
        ("", "Tuple([1, 2, 3])", set()),
        ("", "1:100", set()),
        ("::NTuple{3,Float64}", "unread()", set()),
    ],
)
def test_only_an_array_is_allocated_by_rebinding(annotation, start, codes):
    text = f"""
        function shift(v{annotation})
            for k in 1:1_000_000
                v = v .+ 1
                v = v .- 2
            end
            v
        end
        shift({start})
        """
    assert Case(text).codes() == codes


@pytest.mark.parametrize(
    ("given", "codes"), [("nothing", {"GC001"}), ("kept", set()), ("unread()", set())]
)
def test_a_default_is_made_only_for_nothing(given, codes):
    text = f"""
        work(b) = (c = @something b zeros(500); rand!(c); sum(c))
        kept = zeros(500)
        for i in 1:1_000_000
            work({given})
        end
        """
    assert Case(text).codes() == codes


@pytest.mark.parametrize(
    "call",
    [
        "sum(abs ∘ work, 1:1_000_000)",
        "struct Task2\n n::Int\nend\n(t::Task2)(i) = work(i)\nmap(Task2(1), 1:1_000_000)",
    ],
)
def test_a_composition_or_a_callable_struct_is_mapped(call):
    assert Case(SCRATCH + call).codes() == {"GC001"}


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ("moment = get!(state, w, zero(w)); moment .+= w", {"GC001"}),
        ("moment = get!(() -> zero(w), state, w); moment .+= w", set()),
        ("moment = get!(state, step, zero(w)); moment .+= w", set()),
        ("item = deepcopy(items[step]); item.x .*= 2; println(sum(item.x))", {"GC001"}),
        ("items[step + 1] = deepcopy(items[step])", set()),
        ("power = power * P", {"GC009"}),
    ],
)
def test_what_each_step_makes_anew(line, codes):
    text = f"""
        function main(items, P::Matrix{{Float64}})
            w, state, power = rand(50_000), IdDict(), copy(P)
            for step in 1:30_000
                {line}
            end
        end
        main(deserialize("items.jls"), rand(500, 500))
        """
    assert Case(text).codes() == codes


@pytest.mark.parametrize(
    ("length", "last", "codes"),
    [
        (61, "", {"GC001"}),
        (61, 'serialize("part$i.jls", total)', set()),
        (61, '@save joinpath("out", "$i.jld2") total', set()),
        (61, 'i % 500 == 0 && serialize("part$i.jls", total)', {"GC001"}),
        (10**6, 'serialize("part$i.jls", total)', {"GC001"}),
    ],
)
def test_a_small_buffer_is_nothing_beside_writing_a_file(length, last, codes):
    text = f"""
        for i in 1:5000
            b = zeros({length}); rand!(b); total = sum(b)
            {last}
        end
        """
    assert Case(text).codes() == codes
