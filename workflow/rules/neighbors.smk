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
        mem_mb=2000,
        runtime=10,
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
        mem_mb=1000,
        runtime=10,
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
        mem_mb=2000,
        runtime=60,
    params:
        **params("neighbors"),
    shell:
        STAGE
