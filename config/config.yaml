# The demo. config/README.md describes every key.
study: demo
estimators: [mle, mom, tle]
k_values: [10, 20, 50, 100]

models:
  # For the paper's model, make this line:  encoder: {source: openai/clip-vit-base-patch32}
  encoder: {source: facebook/dinov2-small, image_size: 112}

analyses: [nulls, sample_size]

datasets:
  digits: {kind: images, source: sklearn_digits, samples: 1000, models: [encoder]}
  photo_patches: {kind: images, source: sklearn_patches, samples: 1000, models: [encoder]}
  eeg:
    kind: recordings
    source: simulated_eeg
    simulation: {subjects: 8, dimensions: {4_sources: 4, 7_sources: 7}}
    temporal: both
