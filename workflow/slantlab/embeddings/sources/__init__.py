"""Where an embedding comes from: a file, a corpus or the demo's generator."""
