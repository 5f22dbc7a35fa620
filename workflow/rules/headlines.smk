rule prepare_headlines:
    input:
        **EMBEDDINGS.labelled,
        words=TARGET_WORDS,
    output:
        headlines=f"{EMBEDDINGS.folder}/headlines.parquet",
        counts=f"{EMBEDDINGS.folder}/headline_counts.parquet",
    log:
        f"{LOGS}/prepare_headlines.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 50), minutes=(10, 0.1)),
    params:
        **RUN.stage(
            "embeddings.headlines.prepare_headlines",
            dict(language=CONFIG.embeddings.language, encoding=EMBEDDINGS.headlines.encoding),
            reads=EMBEDDINGS.labelled,
            uses=EMBEDDINGS.targets,
        ),
    shell:
        "{params.command} {log:q}"


rule classify_headlines:
    input:
        headlines=rules.prepare_headlines.output.headlines,
        words=TARGET_WORDS,
        stores=EMBEDDINGS.stores(),
    output:
        predictions=f"{EMBEDDINGS.folder}/predictions/{{source}}/{{vocabulary}}-{{classes}}-{{classifier}}.parquet",
    log:
        f"{LOGS}/classify_headlines/{{source}}/{{vocabulary}}-{{classes}}-{{classifier}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(2000, 1), minutes=(60, 0.02), gpu=EMBEDDINGS.is_neural),
    params:
        **RUN.stage(
            "embeddings.classify.classify",
            EMBEDDINGS.classifying,
            imports=EMBEDDINGS.classifier,
            uses=EMBEDDINGS.targets,
        ),
    shell:
        "{params.command} {log:q}"


rule tabulate_headlines:
    input:
        **rules.prepare_headlines.output,
        words=TARGET_WORDS,
        stores=EMBEDDINGS.stores(),
        predictions=EMBEDDINGS.predictions,
    output:
        tables=EMBEDDINGS.headline_tables,
    log:
        f"{LOGS}/tabulate_headlines.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1500, 0.5), minutes=(20, 0)),
    params:
        **RUN.stage("embeddings.tabulate.tabulate", uses=EMBEDDINGS.targets),
    shell:
        "{params.command} {log:q}"
