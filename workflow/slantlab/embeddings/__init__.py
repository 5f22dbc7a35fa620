"""The encyclopedia study: slant in word embeddings (Yang and Roberts 2021)."""
