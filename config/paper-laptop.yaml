# paper.yaml cut to under 3 GB of downloads: no STL-10, fewer images, and one session of nine subjects.
study: paper-laptop
estimators: [mle, mom, tle]
k_values: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]

models:
  clip: {source: openai/clip-vit-base-patch32, revision: 3d74acf9a28c67741b2f4f2ea7635f0aaf6f0268}

datasets:
  # Figure 1.
  qmnist: &images {kind: images, source: qmnist, split: test, samples: 4000, models: [clip], analyses: [axis]}
  mnist: {<<: *images, source: mnist}
  fashion_mnist: {<<: *images, source: fashion_mnist}
  kmnist: {<<: *images, source: kmnist}
  cifar10: {<<: *images, source: cifar10}
  cifar100: {<<: *images, source: cifar100}

  # Table 1: 1,000 samples of each signal.
  ieeg:
    kind: recordings
    source: ds004551
    subjects: ["030", "037", "056"]
    exclude: ["sub-030_ses-02*", "sub-037_ses-0[13]*", "sub-056_ses-0[13]*"]
    duration: 150
    samples: 1000
    temporal: both
    analyses: [axis]
  eeg_sample:
    kind: recordings
    source: ds004148
    subjects: ["0[1-9]"]
    sessions: [session1]
    tasks: [eyesclosed]
    samples: 1000
    temporal: both
    analyses: [axis]
  sounds: &sounds {kind: audio, source: esc50, samples: 1000, temporal: both}
  sounds_every_220th: {<<: *sounds, step: 220}
  gaussian_noise: &synthetic {kind: synthetic, source: gaussian_noise, samples: 1000, ambient_dim: 200, draws: 10}
  uniform_noise: {<<: *synthetic, source: uniform_noise}
  sine_waves: {<<: *synthetic, source: sine_waves}

  # Figures 2 to 4: nine subjects are the fewest with whom ten pairs of conditions can pass Bonferroni.
  eeg: {kind: recordings, source: ds004148, subjects: ["0[1-9]"], sessions: [session1], queries: 5000, temporal: both}
  # Figure 2C-E needs tasks with the eyes open, which ds004148 seems to lack.
  motor: {kind: recordings, source: eegmmidb, subjects: ["S00?", "S01[0-2]"], duration: 60, queries: 2000, temporal: both}

# Sections 5 and 6.
experiments: [interpolation, threshold, gaussian_hull, bound]

paper:
  model: clip
  simple_images: [qmnist, mnist, fashion_mnist]
  complex_images: [cifar10, cifar100]
  ieeg: [ieeg]
  eeg: [eeg_sample]
  sounds: [sounds, sounds_every_220th]
  synthetic: [gaussian_noise, uniform_noise, sine_waves]
  cohorts: [eeg, motor]
