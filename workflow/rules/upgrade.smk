# These rules exist only in a folder that holds trainings of slantlab 0.1.0. The rules that would
# overwrite those, or their data, wait for them.
OLD_MODELS, OLD_VECTORS = models_of_0_1(Path(RESULTS)), vectors_of_0_1(Path(RESULTS))
NEWS_UPGRADED = [f"{RESULTS}/store/upgraded-models.txt"] if OLD_MODELS else []
VECTORS_UPGRADED = [f"{RESULTS}/store/upgraded-vectors.txt"] if OLD_VECTORS else []


if OLD_MODELS:

    rule upgrade_news:
        output:
            done=NEWS_UPGRADED[0],
        log:
            f"{RESULTS}/logs/upgrade_news.log",
        benchmark:
            f"{RESULTS}/logs/upgrade_news.tsv"
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(mem_mb=(12000, 0), minutes=(10 + 3 * len(OLD_MODELS), 0), gpu=True),
        params:
            call=RUN.stage("upgrade.upgrade_news", folder=RESULTS, models=OLD_MODELS),
        shell:
            JOB


if OLD_VECTORS:

    rule upgrade_embeddings:
        output:
            done=VECTORS_UPGRADED[0],
        log:
            f"{RESULTS}/logs/upgrade_embeddings.log",
        benchmark:
            f"{RESULTS}/logs/upgrade_embeddings.tsv"
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(),
        params:
            call=RUN.stage("upgrade.upgrade_embeddings", folder=RESULTS, sources=OLD_VECTORS),
        shell:
            JOB
