SEEDS, EVALUATED = CONFIG.news.seeds, ["random", *NEWS.models]
# The file of a user's own model counts as code, in which comments do not matter. As an input it
# therefore counts as a constant.
OWN_CODE = {"own_code": None}
FACTS = f"{RESULTS}/news/data/log.json"


wildcard_constraints:
    model=one_of(EVALUATED),
    seed=one_of(SEEDS),
    split=one_of(NEWS.log.splits),


# The model goes into the store. The ticket says which one of the store it is.
rule train:
    input:
        unpack(NEWS.training_inputs),
        news=rules.prepare_news.output.news,
        names=rules.prepare_news.output.names,
        impressions=f"{RESULTS}/news/data/impressions-train.parquet",
        after=NEWS.until_trained([FACTS, *rules.score_sentiment.output, *ATTRIBUTES.values()]),
    output:
        ticket=f"{RESULTS}/news/tickets/{{model}}/{{seed}}.json",
    log:
        f"{RESULTS}/logs/train/{{model}}/{{seed}}.log",
    benchmark:
        f"{RESULTS}/logs/train/{{model}}/{{seed}}.tsv"
    wildcard_constraints:
        model=one_of(NEWS.trained),
    conda:
        ENVIRONMENT
    threads: threads_by_size(mb_per_thread=100, most=SUPERVISOR.most_threads)
    resources:
        **RUN.needs(mem_mb=NEWS.memory(3500, 4.5), minutes=(30, 2), gpu=True),
    params:
        call=RUN.stage(
            "train.train",
            trains_with=NEWS.training_code,
            counts_as=OWN_CODE,
            store=STORE,
            name=lambda wildcards: wildcards.model,
            recipe=lambda wildcards: NEWS.recipe(wildcards.model),
            seed=lambda wildcards: int(wildcards.seed),
        ),
    shell:
        JOB


# A rule of its own, because Snakemake deletes a job's outputs first and a training can fail.
rule copy_model:
    input:
        ticket=rules.train.output.ticket,
    output:
        weights=f"{RESULTS}/news/models/{{model}}/{{seed}}/weights.safetensors",
        vocabulary=f"{RESULTS}/news/models/{{model}}/{{seed}}/vocabulary.parquet",
        card=f"{RESULTS}/news/models/{{model}}/{{seed}}/model.json",
        curve=f"{RESULTS}/news/models/{{model}}/{{seed}}/curve.parquet",
        note=f"{RESULTS}/news/models/{{model}}/{{seed}}/training.json",
    log:
        f"{RESULTS}/logs/copy_model/{{model}}/{{seed}}.log",
    benchmark:
        f"{RESULTS}/logs/copy_model/{{model}}/{{seed}}.tsv"
    wildcard_constraints:
        model=one_of(NEWS.trained),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(),
    params:
        call=RUN.stage("copy.copy_training", store=STORE),
    shell:
        JOB


rule evaluate:
    input:
        unpack(NEWS.model_inputs),
        news=rules.prepare_news.output.news,
        sentiment=rules.score_sentiment.output.sentiment,
        activity=rules.count_activity.output.activity,
        training=f"{RESULTS}/news/data/impressions-train.parquet",
        test=f"{RESULTS}/news/data/impressions-dev.parquet",
    output:
        accuracy=f"{RESULTS}/news/evaluations/{{model}}/{{seed}}/accuracy.parquet",
        top=f"{RESULTS}/news/evaluations/{{model}}/{{seed}}/top.parquet",
        live_top=f"{RESULTS}/news/evaluations/{{model}}/{{seed}}/live.parquet",
        probe=f"{RESULTS}/news/evaluations/{{model}}/{{seed}}/probe.parquet",
    log:
        f"{RESULTS}/logs/evaluate/{{model}}/{{seed}}.log",
    benchmark:
        f"{RESULTS}/logs/evaluate/{{model}}/{{seed}}.tsv"
    conda:
        ENVIRONMENT
    threads: threads_by_size(mb_per_thread=200, most=SUPERVISOR.most_threads)
    resources:
        **RUN.needs(mem_mb=NEWS.memory(2000, 5), minutes=(15, 0.1), gpu=NEWS.is_trained),
    params:
        call=RUN.stage(
            "evaluate.evaluate",
            looks_up=NEWS.ranking_code,
            counts_as=OWN_CODE,
            seed=lambda wildcards: int(wildcards.seed),
            calibration=NEWS.calibration,
            depth=max(CONFIG.news.ks),
            users=CONFIG.news.users,
        ),
    shell:
        JOB


rule tabulate_news:
    input:
        **ATTRIBUTES,
        facts=FACTS,
        scored_by=rules.score_sentiment.output.scored_by,
        news=rules.prepare_news.output.news,
        sentiment=rules.score_sentiment.output.sentiment,
        activity=rules.count_activity.output.activity,
        training=f"{RESULTS}/news/data/impressions-train.parquet",
        accuracy=for_each(rules.evaluate.output.accuracy, "model seed", NEWS.runs(EVALUATED)),
        top=for_each(rules.evaluate.output.top, "model seed", NEWS.runs(EVALUATED)),
        live_top=for_each(rules.evaluate.output.live_top, "model seed", NEWS.runs(EVALUATED)),
        probes=for_each(rules.evaluate.output.probe, "model seed", NEWS.runs(EVALUATED)),
        curves=for_each(rules.copy_model.output.curve, "model seed", NEWS.runs(NEWS.trained)),
        scores=expand(rules.align_scores.output.aligned, name=NEWS.scorers),
    output:
        **RUN.tables("news_sentiment", "news_classes", "news_accuracy", "news_bias"),
        **RUN.tables("news_other_bias", "news_profile", "news_users", "news_topics"),
        **RUN.tables("news_summary", "news_comparisons", "news_training", "news_curves"),
        **RUN.tables("news_probe", "news_models", "news_measures", "news_leans", "news_log"),
        **RUN.tables("news_live"),
    log:
        f"{RESULTS}/logs/tabulate_news.log",
    benchmark:
        f"{RESULTS}/logs/tabulate_news.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(2000, 2), minutes=(10, 0.02)),
    params:
        call=RUN.stage(
            "news_tables.tabulate_news",
            evaluated=NEWS.runs(EVALUATED),
            trained=NEWS.runs(NEWS.trained),
            scorers=list(NEWS.scorers),
            ks=CONFIG.news.ks,
            models=NEWS.described,
            skipped=NEWS.why_skipped,
        ),
    shell:
        JOB


TABLES["news"] |= dict(rules.tabulate_news.output.items())
TRAINED["news"] = expand(rules.copy_model.output, model=NEWS.trained, seed=SEEDS)


rule export_prediction:
    input:
        unpack(NEWS.model_inputs),
        news=rules.prepare_news.output.news,
        sentiment=rules.score_sentiment.output.sentiment,
        activity=rules.count_activity.output.activity,
        impressions=f"{RESULTS}/news/data/impressions-{{split}}.parquet",
    output:
        archive=f"{RESULTS}/exports/{{model}}/{{seed}}/prediction-{{split}}.zip",
    log:
        f"{RESULTS}/logs/export_prediction/{{model}}/{{seed}}/{{split}}.log",
    benchmark:
        f"{RESULTS}/logs/export_prediction/{{model}}/{{seed}}/{{split}}.tsv"
    conda:
        ENVIRONMENT
    threads: threads_by_size(mb_per_thread=200, most=SUPERVISOR.most_threads)
    resources:
        **RUN.needs(mem_mb=NEWS.memory(2000, 5), minutes=(15, 0.2), gpu=NEWS.is_trained),
    params:
        call=RUN.stage(
            "export.export_prediction",
            looks_up=NEWS.ranking_code,
            counts_as=OWN_CODE,
            seed=lambda wildcards: int(wildcards.seed),
            calibration=NEWS.calibration,
        ),
    shell:
        JOB


rule export_recommendations:
    input:
        news=rules.prepare_news.output.news,
        top=rules.evaluate.output.top,
    output:
        recommendations=f"{RESULTS}/exports/{{model}}/{{seed}}/recommendations.parquet",
    log:
        f"{RESULTS}/logs/export_recommendations/{{model}}/{{seed}}.log",
    benchmark:
        f"{RESULTS}/logs/export_recommendations/{{model}}/{{seed}}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 30)),
    params:
        call=RUN.stage("news_tables.export_recommendations"),
    shell:
        JOB


rule exports:
    input:
        expand(
            # The leaderboard's ranks follow a file's order of candidates, which a table does not have.
            [
                *rules.export_recommendations.output,
                *([] if NEWS.log.table else rules.export_prediction.output),
            ],
            model=[name for name, model in NEWS.models.items() if not model.swept],
            seed=SEEDS,
            split=NEWS.log.splits[1:],
        ),
