code: GC008
name: slice-copy
severity: warning
summary: A Julia slice is copied in a hot loop only to be read.
explanation: |
  In Julia `A[:, j]` makes a new array, where NumPy would give a view. A column is contiguous, so
  a view of it is as fast to read and allocates nothing. A slice that is small, or of unknown size,
  is a note beside a solver, a plot or a file in the same pass.

  Use `view`, `@view` or `@views`, and confirm with `@time`, `@allocated` or AllocCheck.jl. A view
  by an index vector that feeds a matrix product is slower than the copy, and is never advised.
quiet:
  - '`@views`, and scalar indexing'
  - Targets of `=` and `.=`
  - Rows, which are not contiguous
  - Index vectors that feed a matrix product
examples:
  - language: julia
    hardware: {physical_cores: 8, logical_cpus: 8, memory_gib: 32}
    faulty:
      columns.jl: |
        function total(A::Matrix{Float64})
            result = 0.0
            for pass in 1:100
                for j in axes(A, 2)
                    result += sum(A[:, j])
                end
            end
            return result
        end

        println(total(ones(1000, 1000)))
    fixed:
      columns.jl: |
        function total(A::Matrix{Float64})
            result = 0.0
            for pass in 1:100
                for j in axes(A, 2)
                    result += sum(view(A, :, j))
                end
            end
            return result
        end

        println(total(ones(1000, 1000)))
evidence: |
  Julia 1.12.5: the faulty example takes 36 times the allocation of the fixed one, 824 MB against
  22.7 MB, with the same output. These are all the bytes allocated in one run of each, compilation
  included.

  Measured by `make evidence` on Linux, 2 cores, 25.3 GB.
