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
        **RUN.needs(mem_mb=(2500, 0), minutes=(240, 0)),
    params:
        call=RUN.stage(
            "fetch.fetch",
            name=lambda wildcards: wildcards.name,
            download=lambda wildcards: CONFIG.downloads[wildcards.name],
            content=lambda wildcards: RUN.contents.get(wildcards.name, ""),
        ),
    shell:
        JOB


# A local rule, since a cluster's nodes may have no internet.
rule fetch_model:
    output:
        fetched=f"{RESULTS}/downloads/{{role}}.json",
    log:
        f"{RESULTS}/logs/fetch_model/{{role}}.log",
    benchmark:
        f"{RESULTS}/logs/fetch_model/{{role}}.tsv"
    wildcard_constraints:
        role=one_of(RUN.hub_models),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(minutes=(60, 0)),
    params:
        call=RUN.stage(
            "pretrained.fetch_model", name=lambda wildcards: RUN.hub_models[wildcards.role]
        ),
    shell:
        JOB


rule download:
    input:
        list(RUN.downloads.values()),
