rule generate_news:
    output:
        files=NEWS.generated_files,
    log:
        f"{LOGS}/generate_news.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(),
    params:
        **RUN.stage("synthetic.news.generate"),
    shell:
        "{params.command} {log:q}"


if NEWS.archives:

    rule unpack_mind:
        input:
            archive=lambda wildcards: NEWS.archives[wildcards.split],
        output:
            files=[f"{NEWS.mind}/{{split}}/{name}" for name in MIND_FILES],
        log:
            f"{LOGS}/unpack_mind/{{split}}.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(minutes=(10, 0.02)),
        params:
            **RUN.stage("download.unpack"),
        shell:
            "{params.command} {log:q}"


rule prepare_news:
    input:
        files=NEWS.of_all_splits("news.tsv"),
    output:
        news=f"{NEWS.data}/news.parquet",
        vocabulary=f"{NEWS.data}/vocabulary.parquet",
        entities=f"{NEWS.data}/entities.parquet",
    log:
        f"{LOGS}/prepare_news.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 10), minutes=(10, 0.02)),
    params:
        **RUN.stage("news.prepare.prepare_news", reads=NEWS.of_all_splits("news.tsv")),
    shell:
        "{params.command} {log:q}"


rule score_sentiment:
    input:
        news=rules.prepare_news.output.news,
    output:
        scored=f"{NEWS.data}/sentiment.parquet",
    log:
        f"{LOGS}/score_sentiment.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 5), minutes=(10, 0.05)),
    params:
        **RUN.stage("news.sentiment.score_titles"),
    shell:
        "{params.command} {log:q}"


rule prepare_impressions:
    input:
        file=NEWS.behaviors,
        news=rules.prepare_news.output.news,
    output:
        impressions=f"{NEWS.data}/impressions-{{split}}.parquet",
    log:
        f"{LOGS}/prepare_impressions/{{split}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(minutes=(10, 0.01)),
    params:
        **RUN.stage("news.prepare.prepare_impressions", NEWS.preparing, reads=NEWS.behaviors),
    shell:
        "{params.command} {log:q}"


rule align_words:
    input:
        **NEWS.word_vectors,
        news=rules.prepare_news.output.news,
        vocabulary=rules.prepare_news.output.vocabulary,
    output:
        aligned=f"{NEWS.data}/words.safetensors",
    log:
        f"{LOGS}/align_words.log",
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        **RUN.needs(mem_mb=(1500, 0.2), minutes=(10, 0.01)),
    params:
        **RUN.stage("news.pretrained.align_words", reads=NEWS.word_vectors),
    shell:
        "{params.command} {log:q}"


rule align_entities:
    input:
        entities=rules.prepare_news.output.entities,
        files=NEWS.entity_vectors,
    output:
        aligned=f"{NEWS.data}/entities.safetensors",
    log:
        f"{LOGS}/align_entities.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 2)),
    params:
        **RUN.stage("news.pretrained.align_entities", reads=NEWS.entity_vectors),
    shell:
        "{params.command} {log:q}"


if NEWS.triples:

    rule align_graph:
        input:
            **NEWS.triples,
            entities=rules.prepare_news.output.entities,
            files=NEWS.entity_vectors,
            relation_files=NEWS.relation_vectors,
        output:
            aligned=f"{NEWS.data}/graph.safetensors",
        log:
            f"{LOGS}/align_graph.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(mem_mb=(1500, 3), minutes=(10, 0.02)),
        params:
            **RUN.stage(
                "news.pretrained.align_graph",
                reads=[NEWS.triples, NEWS.entity_vectors, NEWS.relation_vectors],
            ),
        shell:
            "{params.command} {log:q}"


rule align_scores:
    input:
        file=NEWS.scorer,
        sentiment=rules.score_sentiment.output.scored,
    output:
        scores=f"{NEWS.data}/scores/{{name}}.npy",
    log:
        f"{LOGS}/align_scores/{{name}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 20)),
    params:
        **RUN.stage("news.other_scores.align_scores", reads=NEWS.scorer),
    shell:
        "{params.command} {log:q}"
