"""The news study: sentiment bias in recommenders (Wu et al. 2022)."""
