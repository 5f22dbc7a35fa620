rule prepare_headlines:
    input:
        **EMBEDDINGS.labelled,
        words=EMBEDDINGS.words,
    output:
        headlines=HEADLINES,
        counts=f"{RESULTS}/embeddings/headline_counts.parquet",
    log:
        f"{RESULTS}/logs/prepare_headlines.log",
    benchmark:
        f"{RESULTS}/logs/prepare_headlines.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 50), minutes=(10, 0.1)),
    params:
        call=RUN.stage(
            "segment.prepare_headlines",
            counts_as=EMBEDDINGS.only_targets,
            language=STUDY.language,
            encoding=STUDY.headlines.encoding,
        ),
    shell:
        JOB


rule classify_headlines:
    input:
        headlines=rules.prepare_headlines.output.headlines,
        words=EMBEDDINGS.words,
        matrices=expand(MATRIX, source=EMBEDDINGS.names),
        vocabularies=expand(VOCABULARY, source=EMBEDDINGS.names),
    output:
        predictions=f"{RESULTS}/embeddings/predictions/{{source}}/{{vocabulary}}-{{classes}}-{{classifier}}.parquet",
    log:
        f"{RESULTS}/logs/classify_headlines/{{source}}/{{vocabulary}}-{{classes}}-{{classifier}}.log",
    benchmark:
        f"{RESULTS}/logs/classify_headlines/{{source}}/{{vocabulary}}-{{classes}}-{{classifier}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(
            mem_mb=(2000, 1),
            minutes=(60, 0.02),
            gpu=lambda wildcards: wildcards.classifier == "textcnn",
        ),
    params:
        call=RUN.stage(
            "classify.classify_headlines",
            looks_up=lambda wildcards: [EMBEDDINGS.classifier(wildcards)],
            counts_as=EMBEDDINGS.only_targets,
            names=EMBEDDINGS.names,
            source=lambda wildcards: wildcards.source,
            setting=lambda wildcards: [
                wildcards.vocabulary,
                wildcards.classes,
                wildcards.classifier,
            ],
            function=EMBEDDINGS.classifier,
            options=EMBEDDINGS.classifier_options,
            training_size=lambda wildcards: STUDY.headlines.size_for(int(wildcards.classes)),
            leave_out=STUDY.headlines.leave_out,
            seed=STUDY.seed,
        ),
    shell:
        JOB


rule tabulate_headlines:
    input:
        **rules.prepare_headlines.output,
        words=EMBEDDINGS.words,
        matrices=expand(MATRIX, source=EMBEDDINGS.names),
        vocabularies=expand(VOCABULARY, source=EMBEDDINGS.names),
        predictions=for_each(
            rules.classify_headlines.output.predictions,
            "vocabulary classes classifier source",
            EMBEDDINGS.predictions,
        ),
    output:
        **RUN.tables("headline_accuracy", "headline_effects", "headline_disagreements"),
        **RUN.tables("headline_coverage", "headline_counts"),
    log:
        f"{RESULTS}/logs/tabulate_headlines.log",
    benchmark:
        f"{RESULTS}/logs/tabulate_headlines.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1500, 0.5), minutes=(20, 0)),
    params:
        call=RUN.stage(
            "headline_tables.tabulate_headlines",
            counts_as=EMBEDDINGS.only_targets,
            names=EMBEDDINGS.names,
            predicted=EMBEDDINGS.predictions,
            leave_out=STUDY.headlines.leave_out,
        ),
    shell:
        JOB


TABLES["embeddings"] |= dict(rules.tabulate_headlines.output.items())
