# Writes to standard error the seconds that Julia's operations of perflint.core.rates take, as JSON.
# Standard output must be a terminal.
@noinline made(n) = zeros(n)
allocate(count) = foreach(_ -> made(8), 1:count)
report(count) = foreach(n -> println("team ", n), 1:count)

function seconds(action, count)
    action(count)
    return sort([@elapsed(action(count)) for _ in 1:5])[3] / count
end

small, line = seconds(allocate, 1_000_000), seconds(report, 2000)
println(stderr, "{\"SMALL_ARRAY\": $small, \"PRINTED_LINE\": $line}")
