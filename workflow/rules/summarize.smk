rule fetch:
    """Download everything that the study needs, and do nothing else."""
    input:
        lambda wildcards: list(downloads()),
    localrule: True


rule stamp:
    """A file named after all settings. A new one makes collect run, even once .snakemake/ has been deleted."""
    output:
        touch(f"<results>/.settings/{Path(DESCRIPTION).stem}"),
    localrule: True


rule collect:
    """Every estimate and analysis in tables, checked against the present settings."""
    input:
        *STORED,
        stamp=rules.stamp.output,
        study=ancient(DESCRIPTION),
    output:
        estimates=report("<results>/estimates.tsv", category="Estimates"),
        items_table=report("<results>/items.tsv", category="Estimates"),
        inputs=report("<results>/inputs.tsv", category="Estimates"),
        left_out=report("<results>/left_out.tsv", category="Estimates"),
        provenance=report("<results>/provenance.json", category="Estimates"),
        joined=report(expand("<results>/stats/{name}.tsv", name=SUMMARY.joined), category="Statistics"),
    log:
        "<logs>/collect.log",
    group:
        "summarize"
    conda:
        ENVIRONMENT
    resources:
        **demands("collect"),
    params:
        script=python("collect.py"),
        fingerprint=fingerprint(SUMMARY.collect),
    shell:
        "{params.script} --study {input.study:q} --estimates {output.estimates:q}"
        " --items {output.items_table:q} --inputs {output.inputs:q} --left-out {output.left_out:q}"
        " --joined {output.joined:q} --output {output.provenance:q} --fingerprint {params.fingerprint}"
        " --place collect --log {log:q}"


rule stats:
    """Summaries, paired tests and the verdicts that follow from them."""
    input:
        provenance=rules.collect.output.provenance,
        estimates=rules.collect.output.estimates,
        tables=[rules.collect.output.items_table, *rules.collect.output.joined],
    output:
        report(expand("<results>/stats/{name}.tsv", name=SUMMARY.tables), category="Statistics"),
    log:
        "<logs>/stats.log",
    group:
        "summarize"
    conda:
        ENVIRONMENT
    resources:
        **demands("stats"),
    params:
        script=python("stats.py"),
        settings=settings(SUMMARY.stats),
        fingerprint=fingerprint(SUMMARY.stats),
        folder=subpath(output[0], parent=True),
    shell:
        "{params.script} --provenance {input.provenance:q} --estimates {input.estimates:q}"
        " --tables {input.tables:q} --output {params.folder:q} --settings {params.settings:q}"
        " --fingerprint {params.fingerprint} --place stats --log {log:q}"


rule plots:
    """Each figure as PNG and PDF, with its table."""
    input:
        provenance=rules.collect.output.provenance,
        estimates=rules.collect.output.estimates,
        tables=[*rules.collect.output.joined, *rules.stats.output],
    output:
        png=report(expand("<results>/figures/{name}.png", name=SUMMARY.figures), category="Figures"),
        others=expand("<results>/figures/{name}.{suffix}", name=SUMMARY.figures, suffix=["pdf", "tsv"]),
    log:
        "<logs>/plots.log",
    group:
        "summarize"
    conda:
        ENVIRONMENT
    resources:
        **demands("plots"),
    params:
        script=python("plots.py"),
        fingerprint=fingerprint(SUMMARY.plots),
        folder=subpath(output[0], parent=True),
    shell:
        "{params.script} --provenance {input.provenance:q} --estimates {input.estimates:q}"
        " --tables {input.tables:q} --output {params.folder:q} --fingerprint {params.fingerprint}"
        " --place plots --log {log:q}"


rule report:
    """One self-contained page."""
    input:
        provenance=rules.collect.output.provenance,
        estimates=rules.collect.output.estimates,
        tables=[*rules.collect.output[1:4], *rules.collect.output.joined, *rules.stats.output],
        figures=rules.plots.output.png,
    output:
        page=report("<results>/report.html", category="Report"),
        captions="<results>/figures/captions.json",
        findings="<results>/findings.txt",
    log:
        "<logs>/report.log",
    group:
        "summarize"
    conda:
        ENVIRONMENT
    resources:
        **demands("report"),
    params:
        script=python("report.py"),
        fingerprint=fingerprint(SUMMARY.report),
        folder=lambda wildcards, input, output: Path((*input.figures, output.captions)[0]).parent,
    shell:
        "{params.script} --provenance {input.provenance:q} --estimates {input.estimates:q}"
        " --tables {input.tables:q} --figures {params.folder:q} --captions {output.captions:q}"
        " --findings {output.findings:q} --output {output.page:q} --fingerprint {params.fingerprint} --place report --log {log:q}"
