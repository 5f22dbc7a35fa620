# The files that a training depends on, each as [version, fingerprint]. A stored training is reused
# while the highest version among its files stays the same, and none differs from its fingerprint.
#
# After changing one of these files, give it its new fingerprint; a test prints that. If trainings
# come out as before, leave its version, and users keep their models. If they do not, give it a
# version above all others here, and name the models in the changelog.
embeddings/sources/skip_gram.py: [1, "62a70bb7385b2d96"]
news/attributes.py: [1, "daba1d74e92481c2"]
news/data.py: [1, "cb9081ab80dc336f"]
news/measures/accuracy.py: [1, "564298e0b8610f62"]
news/models/adversarial.py: [1, "f08213cfe2e209f5"]
news/models/base.py: [1, "9d2861b3d54bdf49"]
news/models/build.py: [1, "156836b0f79f35b5"]
news/models/dkn.py: [1, "891e37b0d0bf676f"]
news/models/ebnr.py: [1, "1031580fd81005cd"]
news/models/kred.py: [1, "04c41931ee65d36e"]
news/models/layers.py: [1, "d3e792127feeac63"]
news/models/lstur.py: [1, "8be369eceac547c0"]
news/models/naml.py: [1, "d12396e9f0fefa2f"]
news/models/nrms.py: [1, "eaa71662324bd4a7"]
news/models/objective.py: [1, "ae127a5d56885b1e"]
news/models/stabilised.py: [1, "6b159edda3c0df56"]
news/ranking/rankers.py: [1, "5bdf0cc3c00dbe7b"]
news/training/batches.py: [1, "a24f483ba05cc7b2"]
news/training/checkpoints.py: [1, "404526d1a3b8e4cc"]
news/training/learner.py: [1, "a251c84a8a35cab8"]
news/training/loop.py: [1, "f5ec587e7a29cebc"]
nn/device.py: [1, "0aac7416d5a64569"]
nn/sequences.py: [1, "0be8d970bd3a347b"]
ragged.py: [1, "460aee300bcfb061"]
