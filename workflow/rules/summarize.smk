rule stamp:
    """A file named after all settings. A new one makes collect run, even once .snakemake/ has been deleted."""
    output:
        touch(MARKER),
    localrule: True


rule collect:
    """Every estimate in one table, checked against the present settings."""
    input:
        inputs("collect"),
    output:
        main=report(SUMMARY.collected[0], category="Estimates"),
        others=report(SUMMARY.collected[1:], category="Estimates"),
    log:
        log_of("collect"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("collect"),
    params:
        **params("collect"),
    shell:
        STAGE


rule stats:
    """Summaries, paired tests and the verdicts that follow from them."""
    input:
        inputs("stats"),
    output:
        main=report(SUMMARY.table_files[0], category="Statistics"),
        others=report(SUMMARY.table_files[1:], category="Statistics"),
    log:
        log_of("stats"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("stats"),
    params:
        **params("stats"),
    shell:
        STAGE


rule plots:
    """Each figure as PNG and PDF, with its table."""
    input:
        inputs("plots"),
    output:
        main=SUMMARY.captions,
        png=report(SUMMARY.figure_files("png"), category="Figures"),
        others=SUMMARY.figure_files("pdf", "tsv"),
    log:
        log_of("plots"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("plots"),
    params:
        **params("plots"),
    shell:
        STAGE


rule report:
    """One self-contained page."""
    input:
        inputs("report"),
    output:
        main=report(SUMMARY.report_page, category="Report"),
    log:
        log_of("report"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("report"),
    params:
        **params("report"),
    shell:
        STAGE
