modules: [Plots]
source: plot.jl, output.jl and shorthands.jl of PlotsBase
tested: Plots 2.0.0
calls:
  - names: [plot, plot!, scatter, scatter!, heatmap, heatmap!, contour, contour!, savefig, png]
    heavy: plotting
