# These rules run first, so that bad input stops a run before its heavy jobs start.


rule simulate:
    """One simulated EEG recording, as an EDF file."""
    output:
        **outputs("simulate"),
    log:
        log_of("simulate", "dataset", "item"),
    priority: 2
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("simulate"),
    params:
        **params("simulate"),
    shell:
        STAGE


rule read_images:
    """The chosen images of a dataset."""
    input:
        inputs("read_images"),
    output:
        **outputs("read_images"),
    log:
        log_of("read_images", "dataset"),
    priority: 2
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("read_images"),
    params:
        **params("read_images"),
    shell:
        STAGE


rule preprocess:
    """One item as a matrix of points."""
    input:
        inputs("preprocess"),
    output:
        **outputs("preprocess"),
    log:
        log_of("preprocess", "dataset", "item"),
    priority: 2
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("preprocess"),
    params:
        **params("preprocess"),
    shell:
        STAGE
