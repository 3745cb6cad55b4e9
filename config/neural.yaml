# The simulated parts of the slides' programme. It downloads nothing. docs/neural.md explains each part.
study: neural
estimators: [mle, twonn]
k_values: [10, 20]

datasets:
  # One dimension, or several, and at which scale?
  five_manifolds:
    kind: synthetic
    source: five_manifolds
    samples: 5000
    analyses: {twonn: true, hidalgo: {covariate: dimension}}
  swiss_roll:
    kind: synthetic
    source: swiss_roll
    dimension: 2
    samples: 3000
    analyses: [twonn, scale, correlation, pca]
  noisy_plane:
    kind: synthetic
    source: cube
    dimension: 2
    ambient_dim: 10
    noise: 0.002
    samples: 20000
    analyses: [scale, correlation, pca]

  # Regions, rest against task, and a behavioural score.
  two_regions:
    kind: population
    source: switching_latents
    analyses:
      regions: {groups: {A: "A*", B: "B*"}}
      windows: {length: 200, state: state, score: score}

  # Spike counts beside trained networks, at the same number of units and of points.
  poisson_counts: &population {kind: population, source: poisson_latents, samples: 1000, analyses: {shuffle: {units: 31}}}
  perceptual_network: {<<: *population, source: perceptual_network}
  context_network: {<<: *population, source: context_network}

  # Readout dimension in a 4 x 3 x 2 design.
  linear_selectivity: {kind: population, source: linear_selectivity, analyses: [readout]}
  mixed_selectivity: {kind: population, source: mixed_selectivity, analyses: [readout]}
