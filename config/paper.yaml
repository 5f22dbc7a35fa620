# Both papers in full, with their data and settings. docs/performance.md says what this needs.
run: paper
news:
  data: mind-large
  word_vectors: glove
  seeds: [0, 1, 2, 3, 4]
  sweeps:
    alpha: [0.1, 0.3, 1, 3]
    beta: [0.3, 1, 3]
    negatives: [1, 2, 4, 8]
embeddings:
  reference: wikipedia
  sources: [{name: wikipedia}, {name: baike}, {name: peoples_daily}]
  headlines:
    test: political_headlines # the training labels were never released, so this cross-fits
    vocabulary: [shared, own] # `own` is the authors' rule
