for study, plan in STUDIES.items():

    rule:
        name:
            f"draw_{study}"
        input:
            tables=plan.tables,
        output:
            figures=[report(file, category=study) for file in plan.figures],
        log:
            f"{LOGS}/draw_{study}.log",
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(),
        params:
            **RUN.stage(f"report.{study}_figures.draw", dict(synthetic=plan.synthetic)),
        shell:
            "{params.command} {log:q}"

    rule:
        name:
            f"record_{study}"
        input:
            inputs=plan.inputs,
            tables=plan.tables,
        output:
            file=f"{RUN.folder}/provenance/{study}.json",
        log:
            f"{LOGS}/record_{study}.log",
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **RUN.needs(),
        params:
            **RUN.stage("provenance.record", dict(config=RUN.recorded(study)), reads=plan.inputs),
        shell:
            "{params.command} {log:q}"

    rule:
        name:
            study
        input:
            plan.tables,
            plan.figures,
            f"{RUN.folder}/provenance/{study}.json",


rule write_report:
    input:
        tables=[file for plan in STUDIES.values() for file in plan.tables],
        figures=[file for plan in STUDIES.values() for file in plan.figures],
        provenance=expand(f"{RUN.folder}/provenance/{{study}}.json", study=STUDIES),
        claims=CLAIMS,
        templates=TEMPLATES,
    output:
        page=report(f"{RUN.folder}/report.html", category="report"),
        verdicts=report(f"{RUN.folder}/tables/claims.csv", category="report"),
    log:
        f"{LOGS}/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RUN.needs(),
    params:
        **RUN.stage(
            "report.page.write_report",
            dict(
                run=CONFIG.run,
                synthetic=[name for name, plan in STUDIES.items() if plan.synthetic],
                departures={name: plan.departures for name, plan in STUDIES.items()},
            ),
            reads=[CLAIMS, TEMPLATES],
        ),
    shell:
        "{params.command} {log:q}"
