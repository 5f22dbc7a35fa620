"""Measures how slant enters news systems."""
