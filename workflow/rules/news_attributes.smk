rule score_sentiment:
    input:
        **NEWS.scorer_inputs,
        news=rules.prepare_news.output.news,
    output:
        sentiment=f"{RESULTS}/news/data/sentiment.parquet",
        scored_by=f"{RESULTS}/news/data/scorer.json",
    log:
        f"{RESULTS}/logs/score_sentiment.log",
    benchmark:
        f"{RESULTS}/logs/score_sentiment.tsv"
    conda:
        ENVIRONMENT
    threads: 8 if NEWS.scorer.has_model else 1
    resources:
        **RUN.needs(
            mem_mb=(4000 if NEWS.scorer.has_model else 1000, 5),
            minutes=(10, 3 if NEWS.scorer.has_model else 0.05),
            gpu=NEWS.scorer.has_model,
        ),
    params:
        call=RUN.stage(
            "sentiment.score_sentiment",
            kind=NEWS.scorer.kind,
            scale=CONFIG.news.scale,
            layout=NEWS.log.layout,
            **NEWS.log.dialect,
        ),
    shell:
        JOB


rule align_scores:
    input:
        file=lambda wildcards: NEWS.scorers[wildcards.name],
        news=rules.prepare_news.output.news,
    output:
        aligned=f"{RESULTS}/news/data/scores/{{name}}.parquet",
    log:
        f"{RESULTS}/logs/align_scores/{{name}}.log",
    benchmark:
        f"{RESULTS}/logs/align_scores/{{name}}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 20)),
    params:
        call=RUN.stage("sentiment.align_scores"),
    shell:
        JOB


rule make_attributes:
    input:
        tables=NEWS.log.news,
        training=f"{RESULTS}/news/data/impressions-train.parquet",
    output:
        attributes=f"{RESULTS}/news/data/attributes.parquet",
    log:
        f"{RESULTS}/logs/make_attributes.log",
    benchmark:
        f"{RESULTS}/logs/make_attributes.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 5)),
    params:
        call=RUN.stage(
            "attributes.make_attributes",
            names=NEWS.attributes,
            layout=NEWS.log.layout,
            **NEWS.log.dialect,
        ),
    shell:
        JOB


ATTRIBUTES = dict(rules.make_attributes.output.items()) if NEWS.attributes else {}
