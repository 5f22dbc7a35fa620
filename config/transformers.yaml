# The test that Yang and Roberts's conclusion calls for: does ERNIE, which was trained on Baidu Baike
# among other text, rate political words differently from BERT, which was trained on Wikipedia?
#
# This has not been run, since ERNIE could not be had; BERT alone has (docs/validation.md).
# Weights must be safetensors. If the hub has ERNIE's only as a pickle, load it with transformers if
# you trust it, save it and its tokenizer with `save_pretrained`, and name that folder here.
run: transformers
embeddings:
  reference: bert
  sources:
    - {name: bert, model: google-bert/bert-base-chinese}
    - {name: ernie, model: nghuyong/ernie-1.0-base-zh}
    - {name: wikipedia} # the paper's vectors, which lend both models their vocabulary
  headlines: {test: political_headlines}
