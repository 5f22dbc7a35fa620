# Applies to every run. It sets no default-resources, which would erase a user's own.
cores: all
rerun-incomplete: true
show-failed-logs: true
scheduler: greedy
