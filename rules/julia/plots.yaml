modules: [Plots]
source: the definitions in the package
calls:
  - names: [plot, plot!, scatter, scatter!, heatmap, heatmap!, contour, contour!, savefig, png]
    heavy: plotting
