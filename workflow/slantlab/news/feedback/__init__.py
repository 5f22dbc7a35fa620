"""The feedback loop of the first paper's Figure 1, with simulated readers."""
