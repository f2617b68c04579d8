struct Panel
    table::Matrix{Float64}
    width::Int
end

function spread(p::Panel)
    total = 0
    for j in 1:p.width
        total += maximum(p.table[:, j]) - minimum(p.table[:, j])
    end
    return total
end

function trace(p::Panel, rounds::Int)
    for r in 1:rounds
        p.table[1, 1] = spread(p)
    end
end
