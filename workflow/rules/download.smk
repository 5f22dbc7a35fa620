rule fetch:
    output:
        link=f"{RUN.folder}/downloads/{{name}}/{{file}}",
    log:
        f"{LOGS}/fetch/{{name}}/{{file}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(minutes=(240, 0)),
    params:
        **RUN.stage("download.download", RUN.download, reads=RUN.local_copy),
    shell:
        "{params.command} {log:q}"


rule download:
    input:
        list(RUN.downloads.values()),
