# A dimflow study. Run it with: dimflow run
# Paths are relative to the folder that you run it in. config/README.md in the repository lists every key.
study: my-study            # results go to results/my-study/
estimators: [mle, mom, tle]
k_values: [10, 20, 50]
analyses: [nulls, sample_size]   # controls, beside the 95% intervals that are always on

datasets:
  # A simulated 5-dimensional sphere, so that this file runs as it is. Replace it with your data.
  example: {kind: synthetic, source: sphere, dimension: 5, ambient_dim: 20}

  # features: {kind: matrix, path: features.csv, labels: [diagnosis]}
  # eeg: {kind: recordings, path: recordings.tsv}     # columns path, subject, condition; or a BIDS folder
  # photos: {kind: images, path: photos/, samples: 1000, models: [clip]}     # subfolders are classes
  # neurons: {kind: population, path: session.nwb, bin: 0.05, smooth: 0.1, analyses: [shuffle]}
  # sounds: {kind: audio, path: sounds/, samples: 1000}

# models:
#   clip: {source: openai/clip-vit-base-patch32}

# For: dimflow run --profile slurm
# cluster: {account: my-lab, partition: cpu, gpu_partition: gpu}
