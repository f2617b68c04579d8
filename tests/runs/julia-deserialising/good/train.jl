using Serialization

function train(path, heap)
    trees = deserialize(path)
    total = 0
    for epoch in 1:30
        total += sum(length, trees)
    end
    return total + length(heap)
end

path = tempname()
serialize(path, [Any[rand(4), "node"] for _ in 1:150_000])
heap = [Any[rand(2)] for _ in 1:3_000_000]
println(train(path, heap))
