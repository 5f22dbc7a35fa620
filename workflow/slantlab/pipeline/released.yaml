# The files that a training depends on, each as [version, fingerprint]. A stored training is reused
# while the highest version among its files stays the same, and none differs from its fingerprint.
#
# After changing one of these files, give it its new fingerprint; a test prints that. If trainings
# come out as before, leave its version, and users keep their models. If they do not, give it a
# version above all others here, and name the models in the changelog.
embeddings/sources/skip_gram.py: [1, "de84a751374cebde"]
news/attributes.py: [1, "05b1bae07b91c187"]
news/data.py: [1, "076301bc1258f2c5"]
news/measures/accuracy.py: [1, "564298e0b8610f62"]
news/models/adversarial.py: [1, "412e65d9bbaf631d"]
news/models/base.py: [1, "6ce21611ba0ee4dd"]
news/models/build.py: [1, "f5601aab2c4750ef"]
news/models/dkn.py: [1, "efce1423ddd83087"]
news/models/ebnr.py: [1, "bc78745afd67f354"]
news/models/kred.py: [1, "1d0cbb8175dc03b9"]
news/models/layers.py: [1, "a60c3ca5fca7cf3c"]
news/models/lstur.py: [1, "1bdeee8f90b929e7"]
news/models/naml.py: [1, "db433e245780f34d"]
news/models/nrms.py: [1, "cacd8b90f1afe764"]
news/models/objective.py: [1, "926e3b13c4346533"]
news/models/stabilised.py: [1, "65df713b3b0752d1"]
news/ranking/rankers.py: [1, "7c6b024ff0aa778f"]
news/training/batches.py: [1, "a24f483ba05cc7b2"]
news/training/checkpoints.py: [1, "404526d1a3b8e4cc"]
news/training/learner.py: [1, "fa1a0d5ef9fc6839"]
news/training/loop.py: [1, "4bb213cfbe3d896a"]
nn/device.py: [1, "0b4d5aac2e61de94"]
nn/sequences.py: [1, "0be8d970bd3a347b"]
ragged.py: [1, "a7c74fdc37eb0d89"]
