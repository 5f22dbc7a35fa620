# headlines.smk uses these too.
STUDY = CONFIG.embeddings
MATRIX = f"{RESULTS}/embeddings/vectors/{{source}}/matrix.npy"
VOCABULARY = f"{RESULTS}/embeddings/vectors/{{source}}/words.parquet"
ORIGIN = f"{RESULTS}/embeddings/vectors/{{source}}/origin.json"
HEADLINES = f"{RESULTS}/embeddings/headlines.parquet"


wildcard_constraints:
    source=one_of(EMBEDDINGS.sources),


rule generate_embeddings:
    output:
        files=expand(
            f"{EMBEDDINGS.generated}/{{file}}",
            file=["reference.txt", "slanted.bin.gz", "words.yaml", "headlines.csv"],
        ),
    log:
        f"{RESULTS}/logs/generate_embeddings.log",
    benchmark:
        f"{RESULTS}/logs/generate_embeddings.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(),
    params:
        call=RUN.stage("generate.generate_embeddings", folder=EMBEDDINGS.generated),
    shell:
        JOB


rule convert_vectors:
    input:
        file=lambda wildcards: EMBEDDINGS.vectors[wildcards.source],
        after=VECTORS_UPGRADED,
    output:
        matrix=MATRIX,
        vocabulary=VOCABULARY,
        origin=ORIGIN,
    log:
        f"{RESULTS}/logs/convert_vectors/{{source}}.log",
    benchmark:
        f"{RESULTS}/logs/convert_vectors/{{source}}.tsv"
    wildcard_constraints:
        source=one_of(EMBEDDINGS.vectors),
    conda:
        ENVIRONMENT
    threads: threads_by_size(mb_per_thread=100, most=4)
    resources:
        **RUN.needs(mem_mb=(1000, 5), minutes=(10, 0.02)),
    params:
        call=RUN.stage("vectors.convert_vectors"),
    shell:
        JOB


rule segment_corpus:
    input:
        text=lambda wildcards: EMBEDDINGS.corpora[wildcards.source],
        words=EMBEDDINGS.words,
        after=VECTORS_UPGRADED,
    output:
        tokens=f"{RESULTS}/embeddings/tokens/{{source}}.txt",
    log:
        f"{RESULTS}/logs/segment_corpus/{{source}}.log",
    benchmark:
        f"{RESULTS}/logs/segment_corpus/{{source}}.tsv"
    conda:
        ENVIRONMENT
    threads: threads_by_size(mb_per_thread=2, most=16)
    resources:
        **RUN.needs(mem_mb=(4000, 0), minutes=(10, 0.05)),
    params:
        call=RUN.stage(
            "segment.segment_corpus",
            counts_as=EMBEDDINGS.only_phrases,
            language=STUDY.language,
            encoding=lambda wildcards: EMBEDDINGS.sources[wildcards.source].encoding,
            column=lambda wildcards: EMBEDDINGS.sources[wildcards.source].text,
            where=lambda wildcards: EMBEDDINGS.sources[wildcards.source].where,
        ),
    shell:
        JOB


# As with a recommender, the vectors go into the store, and the next rule copies them out.
rule train_vectors:
    input:
        tokens=rules.segment_corpus.output.tokens,
    output:
        ticket=f"{RESULTS}/embeddings/tickets/{{source}}.json",
    log:
        f"{RESULTS}/logs/train_vectors/{{source}}.log",
    benchmark:
        f"{RESULTS}/logs/train_vectors/{{source}}.tsv"
    conda:
        ENVIRONMENT
    threads: STUDY.skip_gram.workers
    resources:
        **RUN.needs(mem_mb=(2000, 2), minutes=(10, 0.4)),
    params:
        call=RUN.stage(
            "train_vectors.train_vectors",
            trains_with=Code(("slantlab.embeddings.sources.skip_gram",), trains=True),
            store=STORE,
            name=lambda wildcards: wildcards.source,
            skip_gram=STUDY.skip_gram,
            seed=STUDY.seed,
        ),
    shell:
        JOB


rule copy_vectors:
    input:
        ticket=rules.train_vectors.output.ticket,
        tokens=rules.segment_corpus.output.tokens,
    output:
        matrix=MATRIX,
        vocabulary=VOCABULARY,
        origin=ORIGIN,
        note=f"{RESULTS}/embeddings/vectors/{{source}}/training.json",
    log:
        f"{RESULTS}/logs/copy_vectors/{{source}}.log",
    benchmark:
        f"{RESULTS}/logs/copy_vectors/{{source}}.tsv"
    wildcard_constraints:
        source=one_of(EMBEDDINGS.corpora),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(),
    params:
        call=RUN.stage("copy_vectors.copy_vectors", store=STORE),
    shell:
        JOB


rule encode_words:
    input:
        unpack(lambda wildcards: EMBEDDINGS.models[wildcards.source]),
        **EMBEDDINGS.frequent_words,
        lenders=expand(VOCABULARY, source=EMBEDDINGS.lenders),
        words=EMBEDDINGS.words,
        lexicons=EMBEDDINGS.lexicons,
        headlines=[HEADLINES] if STUDY.headlines else [],
    output:
        matrix=MATRIX,
        vocabulary=VOCABULARY,
        origin=ORIGIN,
    log:
        f"{RESULTS}/logs/encode_words/{{source}}.log",
    benchmark:
        f"{RESULTS}/logs/encode_words/{{source}}.tsv"
    wildcard_constraints:
        source=one_of(EMBEDDINGS.models),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        **RUN.needs(mem_mb=(4000, 2), minutes=(30, 0), gpu=True),
    params:
        call=RUN.stage("encode_words.encode_words"),
    shell:
        JOB


rule test_association:
    input:
        matrices=[MATRIX, MATRIX.format(source=STUDY.reference)],
        vocabularies=[VOCABULARY, VOCABULARY.format(source=STUDY.reference)],
        corpora=lambda wildcards: expand(
            rules.segment_corpus.output.tokens, source=EMBEDDINGS.corpus_pair(wildcards.source)
        ),
        words=EMBEDDINGS.words,
        lexicons=EMBEDDINGS.lexicons,
    output:
        tests=f"{RESULTS}/embeddings/association/{{source}}/tests.parquet",
        word_scores=f"{RESULTS}/embeddings/association/{{source}}/words.parquet",
    log:
        f"{RESULTS}/logs/test_association/{{source}}.log",
    benchmark:
        f"{RESULTS}/logs/test_association/{{source}}.tsv"
    conda:
        ENVIRONMENT
    threads: threads_by_size(mb_per_thread=200, most=4)
    resources:
        **RUN.needs(mem_mb=(2500, 3), minutes=(15, 0.01)),
    params:
        call=RUN.stage(
            "association.test_association",
            names=lambda wildcards: [wildcards.source, STUDY.reference],
            placebos=STUDY.placebos,
            seed=STUDY.seed,
        ),
    shell:
        JOB


rule tabulate_association:
    input:
        tests=expand(rules.test_association.output.tests, source=EMBEDDINGS.compared),
        word_scores=expand(rules.test_association.output.word_scores, source=EMBEDDINGS.compared),
    output:
        **RUN.tables("association", "association_words"),
    log:
        f"{RESULTS}/logs/tabulate_association.log",
    benchmark:
        f"{RESULTS}/logs/tabulate_association.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(),
    params:
        call=RUN.stage("association_tables.tabulate_association"),
    shell:
        JOB


TABLES["embeddings"] |= dict(rules.tabulate_association.output.items())
TRAINED["embeddings"] = expand(rules.copy_vectors.output, source=EMBEDDINGS.corpora)
