rule embed:
    """A dataset's images through one model."""
    input:
        inputs("embed"),
    output:
        **outputs("embed"),
    log:
        log_of("embed", "dataset", "representation"),
    wildcard_constraints:
        representation=one_of(JOBS.config.models),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        **resources("embed"),
    params:
        **params("embed"),
    shell:
        STAGE
