code: GC009
name: unfused-update
severity: warning
summary: A Julia array is replaced in a hot loop where it could be updated in place.
explanation: |
  `w = w - rate * g` makes one array for the product and another for the difference. `w -= ...`
  means the same, and dots on the right alone still make one. `w .-= rate .* g` fuses into a
  single loop and allocates nothing.

  Updating in place changes the array for everyone who holds it, so check that nobody needs the
  old values. `@views y[idx] .+= x` adds twice where `idx` repeats a position, and the original
  adds once. Confirm with `@time`, `@allocated` or AllocCheck.jl.
quiet:
  - Scalars and static arrays
  - '`.=` and `@.`'
  - Code under `gradient`, where mutation fails
examples:
  - language: julia
    hardware: {physical_cores: 8, logical_cpus: 8, memory_gib: 32}
    faulty:
      descend.jl: |
        function descend(g::Vector{Float64}, rate::Float64)
            w = zeros(length(g))
            for step in 1:2000
                w = w - rate * g
            end
            return sum(w)
        end

        println(descend(ones(131_072), 0.5))
    fixed:
      descend.jl: |
        function descend(g::Vector{Float64}, rate::Float64)
            w = zeros(length(g))
            for step in 1:2000
                w .-= rate .* g
            end
            return sum(w)
        end

        println(descend(ones(131_072), 0.5))
evidence: |
  Julia 1.12.5: the faulty example takes 192 times the allocation of the fixed one, 4.2 GB against
  21.9 MB, with the same output. These are all the bytes allocated in one run of each, compilation
  included.

  Measured by `make evidence` on Linux, 2 cores, 25.3 GB.
