rule timescale:
    """The Theiler window and least stride of one time series."""
    input:
        inputs("timescale"),
    output:
        **outputs("timescale"),
    log:
        log_of("timescale", "dataset", "item"),
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("timescale"),
    params:
        **params("timescale"),
    shell:
        STAGE


checkpoint plan:
    """One stride, one n and matching channels for a dataset's time series."""
    input:
        inputs("plan"),
    output:
        **outputs("plan"),
    log:
        log_of("plan", "dataset"),
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("plan"),
    params:
        **params("plan"),
    shell:
        STAGE


rule neighbors:
    """One item's exact neighbours, for every estimator and k."""
    input:
        inputs("neighbors"),
    output:
        **outputs("neighbors"),
    log:
        log_of("neighbors", "dataset", "representation", "item"),
    conda:
        ENVIRONMENT
    threads: search_threads
    resources:
        **resources("neighbors"),
    params:
        **params("neighbors"),
    shell:
        STAGE


rule index:
    """A dataset's finished searches, listed in one file."""
    input:
        inputs("index"),
    output:
        **outputs("index"),
    log:
        log_of("index", "dataset", "representation"),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("index"),
    params:
        **params("index"),
    shell:
        STAGE
