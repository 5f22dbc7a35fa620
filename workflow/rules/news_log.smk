if NEWS.log.table:

    rule prepare_log_table:
        input:
            **NEWS.log.table,
            news=rules.prepare_news.output.news,
        output:
            training=f"{RESULTS}/news/data/impressions-train.parquet",
            test=f"{RESULTS}/news/data/impressions-dev.parquet",
            facts=f"{RESULTS}/news/data/log.json",
        log:
            f"{RESULTS}/logs/prepare_log_table.log",
        benchmark:
            f"{RESULTS}/logs/prepare_log_table.tsv"
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(mem_mb=(4000, 1), minutes=(10, 0.02)),
        params:
            call=RUN.stage(
                "log.prepare_log_table",
                test_from=CONFIG.news.data.test_from,
                **NEWS.log.dialect,
            ),
        shell:
            JOB

else:

    rule prepare_impressions:
        input:
            unpack(lambda wildcards: NEWS.log.by_split[wildcards.split]),
            news=rules.prepare_news.output.news,
        output:
            impressions=f"{RESULTS}/news/data/impressions-{{split}}.parquet",
        log:
            f"{RESULTS}/logs/prepare_impressions/{{split}}.log",
        benchmark:
            f"{RESULTS}/logs/prepare_impressions/{{split}}.tsv"
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(mem_mb=(1000, 1), minutes=(10, 0.01)),
        params:
            call=RUN.stage(
                "log.prepare_impressions", labelled=lambda wildcards: wildcards.split != "test"
            ),
        shell:
            JOB

    rule check_splits:
        input:
            training=f"{RESULTS}/news/data/impressions-train.parquet",
            test=f"{RESULTS}/news/data/impressions-dev.parquet",
            behaviors=[NEWS.log.by_split[split]["behaviors"] for split in ("train", "dev")],
        output:
            facts=f"{RESULTS}/news/data/log.json",
        log:
            f"{RESULTS}/logs/check_splits.log",
        benchmark:
            f"{RESULTS}/logs/check_splits.tsv"
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(mem_mb=(1000, 1.5)),
        params:
            call=RUN.stage("log.check_splits", called=NEWS.log.test_split),
        shell:
            JOB


rule count_activity:
    input:
        impressions=[
            f"{RESULTS}/news/data/impressions-{split}.parquet" for split in ("train", "dev")
        ],
        facts=f"{RESULTS}/news/data/log.json",
    output:
        activity=f"{RESULTS}/news/data/activity.parquet",
    log:
        f"{RESULTS}/logs/count_activity.log",
    benchmark:
        f"{RESULTS}/logs/count_activity.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(mem_mb=(1000, 7)),
    params:
        call=RUN.stage("activity.count_activity"),
    shell:
        JOB
