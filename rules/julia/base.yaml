modules: [Base, Core, Main, Threads, Iterators, Sys, Random, Statistics, Printf, Test, Distributed]
source: the docstrings of Julia's Base, Random and Statistics
tested: "1.12.5"
numbers:
  {Float64: 8, Float32: 4, Float16: 2, Int: 8, Int64: 8, Int32: 4, Int16: 2, Int8: 1, UInt: 8,
   UInt64: 8, UInt32: 4, UInt16: 2, UInt8: 1, Bool: 1, ComplexF64: 16, ComplexF32: 8, Complex: 0,
   Number: 0, Real: 0, Integer: 0, Signed: 0, Unsigned: 0, AbstractFloat: 0, Rational: 0}
arrays:
  {Array: 0, Vector: 1, Matrix: 2, AbstractArray: 0, AbstractVector: 1, AbstractMatrix: 2,
   VecOrMat: 0, AbstractVecOrMat: 0, DenseArray: 0, DenseVector: 1, DenseMatrix: 2, SubArray: 0,
   StridedArray: 0, StridedVector: 1, StridedMatrix: 2, BitArray: 0, BitVector: 1, BitMatrix: 2}
texts: [String, AbstractString, SubString, Symbol, Char]
of_collections:
  [length, eachindex, sum, mean, std, var, maximum, minimum, extrema, argmax, argmin, similar, copy,
   cumsum, sort, norm, normalize, dot]
macros:
  transparent:
    [inbounds, simd, fastmath, inline, noinline, propagate_inbounds, assume_effects, constprop,
     time, timev, showtime, show, static, kwdef, preserve, lock, doc, profile, profview, async, sync]
  timed: [elapsed, allocated, allocations, timed]
  test: [testset, test, test_throws, test_broken, inferred]
  inert: [assert, debug, warn, error, boundscheck, label, deprecate, enum]
  format: [sprintf, printf, info]
calls:
  - names: [zeros, ones, falses, trues]
    allocates: shape
    remedy: allocate `{name}` once before the loop and reset it on each pass with `fill!`
  - names: [fill]
    allocates: shape
    shape_from: 1
    remedy: allocate `{name}` once before the loop and reset it on each pass with `fill!`
  - {names: [rand, randn, randexp, bitrand], allocates: random, changes: true}
  - names: [similar, zero]
    allocates: like
    remedy: allocate `{name}` once before the loop and overwrite it on each pass
  - names: [copy, collect]
    allocates: copy
    remedy: allocate `{name}` once before the loop and refresh it on each pass with `copyto!`
  - names: [deepcopy]
    allocates: copy
    remedy: >-
      make the copy once before the loop, and on each pass `copyto!` only the arrays that change
  - {names: [vcat, hcat, cat], joins: true}
  - names: [sum, prod, maximum, minimum, mean, std, var, median, count, any, all]
    returns: reduced
    reads: true
    calls: each
  - {names: [argmax, argmin], returns: reduced, reads: true, calls: each}
  - {names: [searchsortedfirst, searchsortedlast, issorted], returns: number, reads: true}
  - {names: [exp], returns: like_input, takes_numbers: true, compute: julia-blas}
  - {names: [cor, cov], reads: true, takes_numbers: true, compute: julia-blas}
  - {names: [RemoteChannel], returns: remote}
  - {names: [ntuple, Tuple], returns: tuple, reads: true}
  - {names: [reduce, foldl], reads: true}
  - {names: [findmax, findmin, extrema, quantile, partialsort, partialsortperm], reads: true}
  - names:
      [abs, abs2, sqrt, cbrt, exp2, expm1, log, log2, log10, log1p, sin, cos, tan, tanh, atan,
       sinh, cosh, acos, asin, sign, hypot, real, imag, conj, one, muladd, mod1, sinpi, cospi]
    returns: like_input
  - names:
      [isnan, isinf, isfinite, isapprox, isequal, isless, isfile, isdir, ispath,
       startswith, endswith, occursin, contains, sizeof, eps, typemax, typemin, floatmax, hash,
       firstindex, iszero, isone, ismissing, filesize,
       iseven, isodd, isinteractive, hasproperty, isdefined, nrow, ncol]
    returns: number
  - {names: [time, time_ns, eof], returns: number, changes: true}
  - {names: [basename, lpad, rpad, lowercase, uppercase, repr, join], returns: text}
  - {names: [eltype, typeof, promote_type], returns: type}
  - {names: [print, println, display, show, printstyled], returns: nothing, prints: true}
  - {names: [flush, close, mkpath], returns: nothing}
  - {names: [error, throw, rethrow, exit], returns: never}
  - {names: [sleep], returns: nothing, waits: true}
  - {names: [download, Downloads.download, HTTP.get, HTTP.post, HTTP.request], waits: true}
  - {names: [readline, tempname], returns: text, changes: true}
  - {names: [write], returns: number, reads: true, saves: true}
  - {names: [identity, fetch, shuffle, Iterators.reverse, skipmissing, something], returns: first}
  - {names: [vec, reshape, view, selectdim, dropdims, reinterpret], returns: view, arrays: 0}
  - {names: [reverse, sort, cumsum, circshift, accumulate], returns: alike, reads: true}
  - {names: [findall, unique, setdiff, permutedims, repeat, stack, diff, kron, mapslices], returns: array}
  - {names: [randperm], returns: indices}
  - {names: [sortperm], returns: indices, reads: true}
  - {names: [eachcol, eachrow, eachslice], returns: samples, arrays: 0}
  - {names: [Iterators.partition, partition], returns: parts}
  - {names: [fieldnames, propertynames, names, methods, subtypes, instances, split], returns: few}
  - names: [fill!, sort!, reverse!, clamp!, partialsort!, permute!, cumsum!, sum!, circshift!]
    returns: first
    writes: 0
    arrays: 0
    reads: true
  - {names: [median!], returns: number, writes: 0, reads: true}
  - {names: [copyto!, copy!, sortperm!], returns: first, writes: 0, reads: true}
  - {names: [rand!, randn!, shuffle!, randperm!], writes: [0, 1], changes: true}
  - {names: [map!, broadcast!], writes: 1, reads: true}
  - {names: [append!, prepend!], returns: first, writes: 0, resizes: true, reads: true}
  - {names: [empty!, resize!, sizehint!, deleteat!], returns: first, writes: 0, resizes: true}
  - {names: [pop!, popfirst!, take!], writes: 0, resizes: true, changes: true}
  - names: [push!, pushfirst!, insert!, put!, setindex!, setfield!, setproperty!]
    returns: first
    writes: 0
    resizes: true
    stores: true
  - {names: [open, cd, mktempdir, redirect_stdout, with_logger], calls: once}
  - {names: [lock, acquire], calls: once, locks: take}
  - {names: [unlock, release], returns: nothing, locks: release}
  - {names: [seek, skip], returns: nothing, seeks: true}
  - {names: [get!], calls: cached}
  - {names: [map, asyncmap], calls: map}
  - {names: [foreach, mapreduce, mapfoldl, filter, findfirst, findlast], calls: each}
  - names: [GC.gc]
    collect: full
    remedy: >-
      remove it, run it once an epoch, or call `GC.gc(false)`, which visits only young objects;
      `@time` shows the share of time spent collecting
