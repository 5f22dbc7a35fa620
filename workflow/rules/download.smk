rule fetch:
    input:
        unpack(RUN.local_copy),
    output:
        link=f"{RESULTS}/downloads/{{name}}/{{file}}",
    log:
        f"{RESULTS}/logs/fetch/{{name}}/{{file}}.log",
    benchmark:
        f"{RESULTS}/logs/fetch/{{name}}/{{file}}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(minutes=(240, 0)),
    params:
        call=RUN.stage(
            "fetch.fetch",
            name=lambda wildcards: wildcards.name,
            download=lambda wildcards: CONFIG.downloads[wildcards.name],
        ),
    shell:
        JOB


rule download:
    input:
        list(RUN.downloads.values()),
