"""Seeded demo data in the real file formats, with planted effects of known size."""
