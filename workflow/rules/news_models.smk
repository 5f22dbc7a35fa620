rule train:
    input:
        unpack(NEWS.corpus),
    output:
        weights=f"{NEWS.folder}/models/{{model}}/{{seed}}/weights.safetensors",
        curve=f"{NEWS.folder}/models/{{model}}/{{seed}}/curve.parquet",
    log:
        f"{LOGS}/train/{{model}}/{{seed}}.log",
    conda:
        ENVIRONMENT
    threads: threads_by_size(mb_per_thread=100)
    resources:
        **RUN.needs(mem_mb=NEWS.memory(3500, 3), minutes=(30, 2), gpu=True),
    params:
        **RUN.stage("news.trained.train", NEWS.training, imports=NEWS.architecture),
    shell:
        "{params.command} {log:q}"


rule evaluate:
    input:
        unpack(NEWS.ranker),
        test=f"{NEWS.data}/impressions-dev.parquet",
    output:
        accuracy=f"{NEWS.folder}/evaluations/{{model}}/{{seed}}/accuracy.parquet",
        top=f"{NEWS.folder}/evaluations/{{model}}/{{seed}}/top.parquet",
        probe=f"{NEWS.folder}/evaluations/{{model}}/{{seed}}/probe.parquet",
    log:
        f"{LOGS}/evaluate/{{model}}/{{seed}}.log",
    conda:
        ENVIRONMENT
    threads: threads_by_size(mb_per_thread=200)
    resources:
        **RUN.needs(mem_mb=NEWS.memory(2000, 5), minutes=(15, 0.1), gpu=NEWS.is_trained),
    params:
        **RUN.stage("news.evaluate.evaluate", NEWS.evaluating, imports=NEWS.architecture),
    shell:
        "{params.command} {log:q}"


rule tabulate_news:
    input:
        sentiment=rules.score_sentiment.output.scored,
        training=f"{NEWS.data}/impressions-train.parquet",
        accuracy=NEWS.evaluations("accuracy.parquet"),
        top=NEWS.evaluations("top.parquet"),
        probes=NEWS.evaluations("probe.parquet"),
        curves=NEWS.curves,
        scores=expand(rules.align_scores.output.scores, name=NEWS.scorers),
    output:
        tables=NEWS.tables,
    log:
        f"{LOGS}/tabulate_news.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(2000, 2), minutes=(10, 0.02)),
    params:
        **RUN.stage("news.tabulate.tabulate", dict(ks=CONFIG.news.ks, models=NEWS.described)),
    shell:
        "{params.command} {log:q}"


rule export_prediction:
    input:
        unpack(NEWS.ranker),
        impressions=f"{NEWS.data}/impressions-{{split}}.parquet",
    output:
        archive=f"{RUN.folder}/exports/{{model}}/{{seed}}/prediction-{{split}}.zip",
    log:
        f"{LOGS}/export_prediction/{{model}}/{{seed}}/{{split}}.log",
    conda:
        ENVIRONMENT
    threads: threads_by_size(mb_per_thread=200)
    resources:
        **RUN.needs(mem_mb=NEWS.memory(2000, 5), minutes=(15, 0.2), gpu=NEWS.is_trained),
    params:
        **RUN.stage("news.export.export_prediction", NEWS.ranking, imports=NEWS.architecture),
    shell:
        "{params.command} {log:q}"


rule export_recommendations:
    input:
        sentiment=rules.score_sentiment.output.scored,
        top=rules.evaluate.output.top,
    output:
        recommendations=f"{RUN.folder}/exports/{{model}}/{{seed}}/recommendations.parquet",
    log:
        f"{LOGS}/export_recommendations/{{model}}/{{seed}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 30)),
    params:
        **RUN.stage("news.export.export_recommendations"),
    shell:
        "{params.command} {log:q}"


rule exports:
    input:
        NEWS.exports,
