# The offline demo: synthetic data with planted effects, and small models. It runs when a config
# names no study. Its numbers show that the workflow works; they are not findings.
run: demo
news:
  data: synthetic
  word_vectors: synthetic
  encoder: synthetic
  triples: synthetic
  # One or two of each kind. Without this line, all of them run.
  models: [naml, nrms, debiased, no_adversary, stabilised, calibrated, semantic, hybrid]
  attributes: [category, popularity]
  preset: quick
  seeds: [0, 1]
  strengths: [0.5]
  feedback: {models: [nrms], rounds: 4}
  settings: {width: 32, heads: 4, attention_width: 16, learning_rate: 0.005, epochs: 3}
embeddings:
  reference: reference
  sources:
    - {name: reference, vectors: synthetic}
    - {name: slanted, vectors: synthetic}
  words: synthetic
  language: spaced
  headlines: {test: synthetic, runs: 1, classes: [2]}
