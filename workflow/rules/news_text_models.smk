RUNS_ENCODER = "file" not in NEWS.encoder_inputs


rule encode_titles:
    input:
        **NEWS.encoder_inputs,
        news=rules.prepare_news.output.news,
    output:
        vectors=f"{RESULTS}/news/data/titles.safetensors",
        encoded_by=f"{RESULTS}/news/data/encoder.json",
    log:
        f"{RESULTS}/logs/encode_titles.log",
    benchmark:
        f"{RESULTS}/logs/encode_titles.tsv"
    conda:
        ENVIRONMENT
    threads: 8 if RUNS_ENCODER else 1
    resources:
        **RUN.needs(mem_mb=(4000, 3), minutes=(10, 3 if RUNS_ENCODER else 0.01), gpu=RUNS_ENCODER),
    params:
        call=RUN.stage("titles.encode_titles"),
    shell:
        JOB
