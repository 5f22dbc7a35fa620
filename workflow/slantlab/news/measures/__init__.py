"""Accuracy, exposure, and statistics over seeds."""
