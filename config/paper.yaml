# Both papers in full, with their data and settings. docs/performance.md says what this needs.
run: paper
news:
  data: mind-large
  word_vectors: glove
  seeds: [0, 1, 2, 3, 4]
  settings: # as in the authors' code
    max_steps: 50000 # under half an epoch
    check_steps: 10000
    user_dropout: 0.2
    warmup: 0.1 # only for `stabilised`, which is not theirs and must reach its full weight in time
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
    training_size: {2: 2420, 3: 5000} # the authors', by the number of classes
    # The authors' headline tables use 182 of the 192 target words.
    leave_out: [黄之锋, 陈光诚, 滕彪, 鲍彤, 澳门回归, 九二南巡, 西藏和平解放, 井冈山会师, 解放农奴, 刘靖基]
