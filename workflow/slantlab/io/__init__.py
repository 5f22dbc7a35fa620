"""Reading and writing: files, tables, vectors, YAML and downloads."""
