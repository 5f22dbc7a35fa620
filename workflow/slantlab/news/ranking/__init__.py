"""From a model to scores and top lists, and their calibration."""
