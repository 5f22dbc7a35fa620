# Segmenting and classifying depend on the target words alone, which their params hold.
TARGET_WORDS = ancient(EMBEDDINGS.words) if EMBEDDINGS.targets else EMBEDDINGS.words


rule generate_embeddings:
    output:
        files=EMBEDDINGS.generated_files,
    log:
        f"{LOGS}/generate_embeddings.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(),
    params:
        **RUN.stage("synthetic.embeddings.generate"),
    shell:
        "{params.command} {log:q}"


rule store_vectors:
    input:
        file=EMBEDDINGS.file,
    output:
        matrix=f"{EMBEDDINGS.folder}/vectors/{{source}}/matrix.npy",
        vocabulary=f"{EMBEDDINGS.folder}/vectors/{{source}}/words.parquet",
    log:
        f"{LOGS}/store_vectors/{{source}}.log",
    wildcard_constraints:
        source=one_of(EMBEDDINGS.vectors),
    conda:
        ENVIRONMENT
    threads: threads_by_size(mb_per_thread=100, most=4)
    resources:
        **RUN.needs(mem_mb=(1000, 5), minutes=(10, 0.02)),
    params:
        **RUN.stage("embeddings.store.store_vectors", EMBEDDINGS.shape, reads=EMBEDDINGS.file),
    shell:
        "{params.command} {log:q}"


rule segment_corpus:
    input:
        corpus=EMBEDDINGS.file,
        words=TARGET_WORDS,
    output:
        tokens=f"{EMBEDDINGS.folder}/tokens/{{source}}.txt",
    log:
        f"{LOGS}/segment_corpus/{{source}}.log",
    conda:
        ENVIRONMENT
    threads: threads_by_size(mb_per_thread=2, most=16)
    resources:
        **RUN.needs(mem_mb=(4000, 0), minutes=(10, 0.05)),
    params:
        **RUN.stage(
            "embeddings.corpus.segment_corpus",
            EMBEDDINGS.segmenting,
            reads=EMBEDDINGS.file,
            uses=EMBEDDINGS.targets,
        ),
    shell:
        "{params.command} {log:q}"


rule train_vectors:
    input:
        tokens=rules.segment_corpus.output.tokens,
    output:
        matrix=f"{EMBEDDINGS.folder}/vectors/{{source}}/matrix.npy",
        vocabulary=f"{EMBEDDINGS.folder}/vectors/{{source}}/words.parquet",
    log:
        f"{LOGS}/train_vectors/{{source}}.log",
    wildcard_constraints:
        source=one_of(EMBEDDINGS.corpora),
    conda:
        ENVIRONMENT
    threads: CONFIG.embeddings.skip_gram.workers
    resources:
        **RUN.needs(mem_mb=(2000, 2), minutes=(10, 0.4)),
    params:
        **RUN.stage(
            "embeddings.corpus.train_vectors",
            CONFIG.embeddings.skip_gram.model_dump() | dict(seed=CONFIG.embeddings.seed),
        ),
    shell:
        "{params.command} {log:q}"


rule test_association:
    input:
        stores=lambda wildcards: EMBEDDINGS.stores(wildcards.source, CONFIG.embeddings.reference),
        words=EMBEDDINGS.words,
        lexicons=EMBEDDINGS.lexicons,
    output:
        association=f"{EMBEDDINGS.folder}/association/{{source}}/tests.parquet",
        word_scores=f"{EMBEDDINGS.folder}/association/{{source}}/words.parquet",
    log:
        f"{LOGS}/test_association/{{source}}.log",
    conda:
        ENVIRONMENT
    threads: threads_by_size(mb_per_thread=200, most=4)
    resources:
        **RUN.needs(mem_mb=(1500, 3), minutes=(10, 0.01)),
    params:
        **RUN.stage(
            "embeddings.compare.compare_stores",
            CONFIG.embeddings.model_dump(include=["placebos", "seed"]),
            reads=[EMBEDDINGS.words, EMBEDDINGS.lexicons],
        ),
    shell:
        "{params.command} {log:q}"


rule tabulate_association:
    input:
        tests=expand(rules.test_association.output.association, source=EMBEDDINGS.compared),
        scores=expand(rules.test_association.output.word_scores, source=EMBEDDINGS.compared),
    output:
        association=f"{RUN.folder}/tables/association.csv",
        word_scores=f"{RUN.folder}/tables/association_words.csv",
    log:
        f"{LOGS}/tabulate_association.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(),
    params:
        **RUN.stage("embeddings.gather.gather"),
    shell:
        "{params.command} {log:q}"
