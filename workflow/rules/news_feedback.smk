CONDITIONS = ["retrained", "frozen", "indifferent"]
SIMULATIONS = [(m, c, s) for m in NEWS.simulated for c in CONDITIONS for s in SEEDS]
READERS_SEE = {
    "news": rules.prepare_news.output.news,
    "vectors": (
        rules.encode_titles.output.vectors
        if CONFIG.news.encoder
        else rules.align_words.output.aligned
    ),
    "sentiment": rules.score_sentiment.output.sentiment,
    "training": f"{RESULTS}/news/data/impressions-train.parquet",
}


rule fit_readers:
    input:
        **READERS_SEE,
        test=f"{RESULTS}/news/data/impressions-dev.parquet",
    output:
        **RUN.tables("news_readers"),
    log:
        f"{RESULTS}/logs/fit_readers.log",
    benchmark:
        f"{RESULTS}/logs/fit_readers.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(2000, 5)),
    params:
        call=RUN.stage("readers.fit_readers"),
    shell:
        JOB


rule simulate:
    input:
        unpack(NEWS.model_inputs),
        **READERS_SEE,
        fitted=rules.fit_readers.output.news_readers,
    output:
        measures=f"{RESULTS}/news/feedback/{{model}}/{{condition}}/{{seed}}.parquet",
    log:
        f"{RESULTS}/logs/simulate/{{model}}/{{condition}}/{{seed}}.log",
    benchmark:
        f"{RESULTS}/logs/simulate/{{model}}/{{condition}}/{{seed}}.tsv"
    wildcard_constraints:
        condition=one_of(CONDITIONS),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(
            mem_mb=NEWS.memory(3500, 5),
            minutes=(10 + 5 * CONFIG.news.feedback.rounds, 0.1),
            gpu=NEWS.is_trained,
        ),
    params:
        call=RUN.stage(
            "simulate.simulate",
            trains_with=NEWS.simulation_code,
            counts_as=OWN_CODE,
            condition=lambda wildcards: wildcards.condition,
            seed=lambda wildcards: int(wildcards.seed),
            rounds=CONFIG.news.feedback.rounds,
            readers=CONFIG.news.feedback.readers,
            calibration=NEWS.calibration,
        ),
    shell:
        JOB


rule tabulate_feedback:
    input:
        measures=for_each(rules.simulate.output.measures, "model condition seed", SIMULATIONS),
    output:
        **RUN.tables("news_feedback"),
    log:
        f"{RESULTS}/logs/tabulate_feedback.log",
    benchmark:
        f"{RESULTS}/logs/tabulate_feedback.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(),
    params:
        call=RUN.stage("feedback_table.tabulate_feedback", runs=SIMULATIONS),
    shell:
        JOB


TABLES["news"] |= RUN.tables("news_readers", "news_feedback")
