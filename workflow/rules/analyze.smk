rule analyze:
    """Intervals, nulls or another analysis, for every item of a dataset."""
    input:
        inputs("analyze"),
    output:
        **outputs("analyze"),
    log:
        log_of("analyze", "analysis", "dataset", "representation"),
    group:
        batch("analyze")
    conda:
        ENVIRONMENT
    threads: analysis_threads
    resources:
        **resources("analyze"),
    params:
        **params("analyze"),
    shell:
        STAGE


rule layers:
    """The dimension at each layer of a model."""
    input:
        inputs("layers"),
    output:
        **outputs("layers"),
    log:
        log_of("layers", "dataset", "representation"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        **resources("layers"),
    params:
        **params("layers"),
    shell:
        STAGE


rule experiment:
    """A simulation that needs no dataset."""
    input:
        inputs("experiment"),
    output:
        **outputs("experiment"),
    log:
        log_of("experiment", "experiment"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("experiment"),
    params:
        **params("experiment"),
    shell:
        STAGE
