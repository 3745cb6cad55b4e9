# Downloads are local rules, since compute nodes are often offline. Their outputs only record that the files are there:
# Snakemake deletes a job's outputs before it reruns, and the data folder is shared between studies.


rule download:
    """An item's published files, into the data folder."""
    input:
        files=ancient(files_of_item),
    output:
        temp("<results>/downloads/{dataset}/{item}.json"),
    log:
        "<logs>/download/{dataset}/{item}.log",
    priority: 3
    localrule: True
    conda:
        ENVIRONMENT
    params:
        script=python("download.py"),
        settings=settings(STUDY.download),
        fingerprint=fingerprint(STUDY.download),
        data=DATA,
    shell:
        "{params.script} --files {input.files:q} --data {params.data:q} --output {output:q}"
        " --settings {params.settings:q} --fingerprint {params.fingerprint}"
        " --place datasets.{wildcards.dataset} --log {log:q}"


rule download_model:
    """A model's weights, into the data folder."""
    output:
        temp("<results>/downloads/{dataset}/{item}/{user,embed|layers}/{representation}.json"),
    log:
        "<logs>/download_model/{dataset}/{item}/{user}/{representation}.log",
    priority: 3
    localrule: True
    conda:
        ENVIRONMENT
    params:
        script=python("download_model.py"),
        settings=settings(STUDY.download_model),
        fingerprint=fingerprint(STUDY.download_model),
        data=DATA,
    shell:
        "{params.script} --data {params.data:q} --output {output:q} --settings {params.settings:q}"
        " --fingerprint {params.fingerprint} --place models.{wildcards.representation} --log {log:q}"
