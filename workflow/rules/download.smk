# Downloads are local rules, since compute nodes are often offline. Their outputs are only receipts:
# Snakemake deletes a job's outputs before it reruns, and the data folder is shared between studies.


rule download:
    """An item's published files, into the data folder."""
    output:
        main=temp(outputs("download")["main"]),
    log:
        log_of("download", "dataset", "item"),
    priority: 3
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("download"),
    params:
        **params("download"),
    shell:
        STAGE


rule download_model:
    """A model's weights, into the data folder."""
    output:
        main=temp(outputs("download_model")["main"]),
    log:
        log_of("download_model", "dataset", "user", "representation"),
    priority: 3
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources("download_model"),
    params:
        **params("download_model"),
    shell:
        STAGE


rule fetch:
    """Download everything that the study needs, and do nothing else."""
    input:
        SUMMARY.receipts(),
    localrule: True
