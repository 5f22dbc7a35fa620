# Both studies on one workstation: MINDsmall, three seeds, no sweeps.
run: small
news:
  data: mind-small
  word_vectors: glove
  preset: fast
  seeds: [0, 1, 2]
embeddings:
  reference: wikipedia
  sources: [{name: wikipedia}, {name: baike}, {name: peoples_daily}]
  headlines: {test: political_headlines}
