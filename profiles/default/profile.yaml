# Applies to every run. It sets no default-resources, which would erase a user's own.
cores: all
max-checksum-file-size: 1000GB # compare every input by content, so a touch reruns nothing
rerun-incomplete: true
show-failed-logs: true
scheduler: greedy
