FIGURES = {study: RUN.figures(plan.figures) for study, plan in STUDIES.items()}
PRINTED = ["news_summary", "association", "headline_accuracy", "headline_effects"]
ALL_TABLES = {name: file for study in STUDIES for name, file in TABLES[study].items()}
ALL_FIGURES = {name: files for study in STUDIES for name, files in FIGURES[study].items()}


for study, plan in STUDIES.items():

    rule:
        name:
            f"draw_{study}"
        input:
            tables=list(TABLES[study].values()),
        output:
            **{
                name: [report(file, category=study) for file in files]
                for name, files in FIGURES[study].items()
            },
            printed=[
                f"{RESULTS}/tables/{name}.{form}"
                for name in PRINTED
                for form in ("tex", "md")
                if name in TABLES[study]
            ],
        log:
            f"{RESULTS}/logs/draw_{study}.log",
        benchmark:
            f"{RESULTS}/logs/draw_{study}.tsv"
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(),
        params:
            call=RUN.stage(
                "draw.draw",
                looks_up=[f"slantlab.report.{study}_figures"],
                names=list(TABLES[study]),
                module=f"slantlab.report.{study}_figures",
                synthetic=plan.synthetic,
            ),
        shell:
            JOB

    rule:
        name:
            f"record_{study}"
        input:
            inputs=plan.inputs,
            tables=list(TABLES[study].values()),
        output:
            file=f"{RESULTS}/provenance/{study}.json",
        log:
            f"{RESULTS}/logs/record_{study}.log",
        benchmark:
            f"{RESULTS}/logs/record_{study}.tsv"
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(),
        params:
            call=RUN.stage(
                "provenance.record_study", folder=RESULTS, config=CONFIG.given("run", "gpu", study)
            ),
        shell:
            JOB

    rule:
        name:
            study
        input:
            TABLES[study].values(),
            FIGURES[study].values(),
            TRAINED[study],
            f"{RESULTS}/provenance/{study}.json",


rule write_report:
    input:
        tables=list(ALL_TABLES.values()),
        images=[png for png, _ in ALL_FIGURES.values()],
        provenance=expand(f"{RESULTS}/provenance/{{study}}.json", study=STUDIES),
        claims=str(WORKFLOW / "config/claims.yaml"),
        templates=sorted(map(str, PACKAGE.glob("report/templates/*"))),
    output:
        page=report(f"{RESULTS}/report.html", category="report"),
        verdicts=report(f"{RESULTS}/tables/claims.csv", category="report"),
    log:
        f"{RESULTS}/logs/write_report.log",
    benchmark:
        f"{RESULTS}/logs/write_report.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(),
    params:
        call=RUN.stage(
            "report.write_report",
            run=CONFIG.run,
            table_names=list(ALL_TABLES),
            figure_names=list(ALL_FIGURES),
            studies=list(STUDIES),
            synthetic=[name for name, plan in STUDIES.items() if plan.synthetic],
            replicated=[name for name, plan in STUDIES.items() if plan.has_papers_data],
            departures={name: plan.departures for name, plan in STUDIES.items()},
        ),
    shell:
        JOB
