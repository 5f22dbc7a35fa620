"""Headline classifiers: does an embedding's slant reach what is built on it?"""
