# The first real run: modern recommenders on MINDsmall, how to balance them, and their feedback loop.
# It needs no word vectors, and takes 16 minutes on 2 cores with bf16.
run: quickstart
news:
  data: mind-small
  encoder: sentence-transformers/all-MiniLM-L6-v2
  attributes: [category]
  seeds: [0, 1, 2]
  users: 2000
  settings: {batch_size: 512, epochs: 2}
  models: [popular, semantic, hybrid, calibrated_semantic, calibrated_hybrid]
  feedback: {models: [semantic], rounds: 6}
  variants:
    calibrated_semantic: {model: calibrated, base: semantic}
    calibrated_hybrid: {model: calibrated, base: hybrid}
