rule estimate:
    """One estimator at one k, for every item of a dataset."""
    input:
        inputs("estimate"),
    output:
        **outputs("estimate"),
    log:
        log_of("estimate", "dataset", "representation", "estimator", "k"),
    group:
        batch("estimate")
    conda:
        ENVIRONMENT
    threads: estimate_threads
    resources:
        **resources("estimate"),
    params:
        **params("estimate"),
    shell:
        STAGE
