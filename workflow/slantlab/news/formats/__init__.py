"""Readers and writers of the news study's files."""
