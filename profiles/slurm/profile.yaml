# Rules declare their own threads, memory and run time. Account and partition are yours to add:
# see docs/cluster.md.
executor: slurm
jobs: 100
local-cores: 2
retries: 2 # each retry asks for more memory and time, and training resumes
latency-wait: 60
