"""The workflow. Only this folder knows result paths, wildcards and the state of the process."""
