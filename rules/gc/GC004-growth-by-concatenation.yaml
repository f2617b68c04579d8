code: GC004
name: growth-by-concatenation
severity: warning
summary: A hot loop grows its result by concatenation.
explanation: |
  Concatenation copies both operands. When one of them is the result so far, n passes copy about n
  * n / 2 pieces, and the old and the new result are in memory together. pandas does the same
  for `frame.loc[len(frame)] = row`.

  It is a warning where the copying is likely to take over a tenth of the loop's time, as it does
  for wide outputs in a loop over the data. Labels, class ids and the scores of a few classes are a
  note, and so is a loop of unknown length inside one step.

  Append the pieces to a list and join them once. In Julia use `reduce(vcat, pieces)`, or
  `append!` if all of them are vectors: a matrix cannot be appended to.
quiet:
  - Fresh operands
  - Rolling windows, and token-by-token generation
  - A buffer that is given more room only when it is full
  - Pieces that wait in a list, and are joined on when it has 100 or more
  - Loops that are known to make under 100 passes, or that a test of the result's length ends soon
  - Loops of unknown length over layers, folds, functions, an action space, or chosen columns to encode
examples:
  - language: python
    hardware: {physical_cores: 8, logical_cpus: 8, memory_gib: 32}
    faulty:
      embed.py: |
        import torch

        features = torch.empty(0, 4096)
        for step in range(1000):
            features = torch.cat([features, torch.ones(1, 4096)])
        print(features.shape)
    fixed:
      embed.py: |
        import torch

        pieces = []
        for step in range(1000):
            pieces.append(torch.ones(1, 4096))
        features = torch.cat(pieces)
        print(features.shape)
  - language: julia
    hardware: {physical_cores: 8, logical_cpus: 8, memory_gib: 32}
    faulty:
      edges.jl: |
        function main(basket::Vector{Int})
            items = Int[]
            for user in 1:2000
                items = vcat(items, basket)
            end
            return length(items)
        end

        println(main(collect(1:128)))
    fixed:
      edges.jl: |
        function main(basket::Vector{Int})
            items = Int[]
            for user in 1:2000
                append!(items, basket)
            end
            return length(items)
        end

        println(main(collect(1:128)))
evidence: |
  Python 3.11.7, torch 2.13.0+cpu: the faulty example takes 191 (188 to 195) times the time of the
  fixed one, 6.9 s against 0.036 s, with the same output. Times are wall time after imports, as
  medians of 3 interleaved pairs. Both are held to 1 CPU.

  Julia 1.12.5: the faulty example takes 296 times the allocation of the fixed one, 2.1 GB against
  6.9 MB, with the same output. These are all the bytes allocated in one run of each, compilation
  included.

  Measured by `make evidence` on Linux, 2 cores, 25.3 GB.
