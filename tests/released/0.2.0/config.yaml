run: tiny
news:
  data: mind
  word_vectors: mind/word-vectors.txt
  triples: mind/triples.tsv
  encoder: titles.csv
  models: [ebnr, dkn, naml, lstur, nrms, kred, debiased, stabilised, popular, semantic, hybrid]
  preset: quick
  seeds: [0]
  strengths: []
  settings: {width: 8, heads: 2, attention_width: 4, learning_rate: 0.005, epochs: 2, bf16: false}
embeddings:
  reference: a
  sources: [{name: a, corpus: a.txt}, {name: b, corpus: b.txt}]
  words: words.yaml
  language: spaced
  skip_gram: {dimension: 8}
