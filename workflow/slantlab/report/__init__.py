"""Figures, claims and the HTML page. Everything here reads tables only."""
