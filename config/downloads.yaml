# Everything that the workflow can download. Override any field under `downloads:` in your config;
# docs/data.md has the licences and how far these addresses have been checked.
mind-demo-train:
  url: https://huggingface.co/datasets/Recommenders/MIND/resolve/2115068f457b577f93a268fffe22373e45727d89/MINDdemo_train.zip
  size: 17372879
mind-demo-dev:
  url: https://huggingface.co/datasets/Recommenders/MIND/resolve/2115068f457b577f93a268fffe22373e45727d89/MINDdemo_dev.zip
  size: 10080022
mind-small-train:
  url: https://huggingface.co/datasets/Recommenders/MIND/resolve/2115068f457b577f93a268fffe22373e45727d89/MINDsmall_train.zip
  size: 52994575
  sha256: 6ef97a271580b98ccfc4301ada55cc639423cb0576a78b8dcfcf74a4dbcc3194
mind-small-dev:
  url: https://huggingface.co/datasets/Recommenders/MIND/resolve/2115068f457b577f93a268fffe22373e45727d89/MINDsmall_dev.zip
  size: 30948560
  sha256: d6ce515dcaa6b6d47ddf0a326eebc8a31b84735ae410285c9882ca2a06eec669
mind-large-train:
  url: https://huggingface.co/datasets/Recommenders/MIND/resolve/2115068f457b577f93a268fffe22373e45727d89/MINDlarge_train.zip
  size: 531360717
  sha256: 7e7da0ecc45db1d8769eebf92301675e7af443b0d5266ac12b6e102bb8399233
mind-large-dev:
  url: https://huggingface.co/datasets/Recommenders/MIND/resolve/2115068f457b577f93a268fffe22373e45727d89/MINDlarge_dev.zip
  size: 103592887
  sha256: 67b0437b48b6baee5655b6063a56d29edbcc92308fc0140555b0ae27263cf9e9
glove:
  url: https://nlp.stanford.edu/data/glove.840B.300d.zip
  mirrors: [https://huggingface.co/stanfordnlp/glove/resolve/main/glove.840B.300d.zip]
  size: 2176768927
  sha256: c06db255e65095393609f19a4cfca20bf3a71e20cc53e892aafa490347e3849f
# No checksum is published for these three, so their shape is checked and their hash recorded.
baike:
  url: https://bj.bcebos.com/paddlenlp/models/embeddings/w2v.baidu_encyclopedia.target.word-word.dim300.tar.gz
  shape: [635963, 300]
wikipedia:
  url: https://bj.bcebos.com/paddlenlp/models/embeddings/w2v.wiki.target.word-word.dim300.tar.gz
  shape: [352217, 300]
peoples_daily:
  url: https://bj.bcebos.com/paddlenlp/models/embeddings/w2v.people_daily.target.word-word.dim300.tar.gz
  shape: [355987, 300]
political_headlines:
  url: https://raw.githubusercontent.com/EddieYang211/TrainingDatasetCensorship/365a3f1f979e842ff23803caed618ff708f0adc4/auxiliary/Political_news_titles.csv
  sha256: 9c09b2af4fd775a2095190be59640a74108a67a2d75052c88a987ff447beedba
antusd:
  url: https://raw.githubusercontent.com/EddieYang211/TrainingDatasetCensorship/365a3f1f979e842ff23803caed618ff708f0adc4/auxiliary/ANTUSD/opinion_word_simplified.csv
  sha256: ef3b7d3eba1b5a9df3d4f6fee919ab9ef13da14ef2f751280b742a9b7e1c4b47
