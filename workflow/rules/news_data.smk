rule generate_news:
    output:
        files=[
            f"{NEWS.generated}/word-vectors.txt",
            f"{NEWS.generated}/title-vectors.txt",
            f"{NEWS.generated}/triples.tsv",
            *expand(
                f"{NEWS.generated}/{{split}}/{{file}}", split=["train", "dev"], file=MIND_FILES
            ),
        ],
    log:
        f"{RESULTS}/logs/generate_news.log",
    benchmark:
        f"{RESULTS}/logs/generate_news.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(),
    params:
        call=RUN.stage("generate.generate_news", folder=NEWS.generated),
    shell:
        JOB


if NEWS.log.archives:

    rule unpack_mind:
        input:
            archive=lambda wildcards: NEWS.log.archives[wildcards.split],
        output:
            files=[f"{NEWS.log.root}/{{split}}/{name}" for name in MIND_FILES],
        log:
            f"{RESULTS}/logs/unpack_mind/{{split}}.log",
        benchmark:
            f"{RESULTS}/logs/unpack_mind/{{split}}.tsv"
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(minutes=(10, 0.02)),
        params:
            call=RUN.stage("fetch.unpack_mind"),
        shell:
            JOB


rule prepare_news:
    input:
        tables=NEWS.log.news,
        after=NEWS_UPGRADED,
    output:
        news=f"{RESULTS}/news/data/news.parquet",
        names=f"{RESULTS}/news/data/names.parquet",
    log:
        f"{RESULTS}/logs/prepare_news.log",
    benchmark:
        f"{RESULTS}/logs/prepare_news.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 10), minutes=(10, 0.02)),
    params:
        call=RUN.stage("prepare.prepare_news", layout=NEWS.log.layout, **NEWS.log.dialect),
    shell:
        JOB


rule align_words:
    input:
        **NEWS.word_vectors,
        news=rules.prepare_news.output.news,
        names=rules.prepare_news.output.names,
    output:
        aligned=f"{RESULTS}/news/data/words.safetensors",
    log:
        f"{RESULTS}/logs/align_words.log",
    benchmark:
        f"{RESULTS}/logs/align_words.tsv"
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        **RUN.needs(mem_mb=(1500, 0.2), minutes=(10, 0.01)),
    params:
        call=RUN.stage("prepare.align_words"),
    shell:
        JOB


rule align_entities:
    input:
        names=rules.prepare_news.output.names,
        entity_vectors=NEWS.log.of_all_splits("entity_embedding.vec"),
    output:
        aligned=f"{RESULTS}/news/data/entities.safetensors",
    log:
        f"{RESULTS}/logs/align_entities.log",
    benchmark:
        f"{RESULTS}/logs/align_entities.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 2)),
    params:
        call=RUN.stage("prepare.align_entities"),
    shell:
        JOB


if NEWS.triples:

    rule align_graph:
        input:
            **NEWS.triples,
            names=rules.prepare_news.output.names,
            entity_vectors=NEWS.log.of_all_splits("entity_embedding.vec"),
            relation_vectors=NEWS.log.of_all_splits("relation_embedding.vec"),
        output:
            aligned=f"{RESULTS}/news/data/graph.safetensors",
        log:
            f"{RESULTS}/logs/align_graph.log",
        benchmark:
            f"{RESULTS}/logs/align_graph.tsv"
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(mem_mb=(1500, 3), minutes=(10, 0.02)),
        params:
            call=RUN.stage("prepare.align_graph"),
        shell:
            JOB
