rule embed:
    """An item's stimuli through one model."""
    input:
        images=images_of_item("images"),
        record=images_of_item("record"),
        model=ancient(local_model),
        own=ancient(files_of_own_model),
        fetched=ancient(fetched_model("embed")),
    output:
        record="<results>/points/{dataset}/{representation}/{item}/record.json",
        points="<results>/points/{dataset}/{representation}/{item}/points.npy",
    log:
        "<logs>/embed/{dataset}/{representation}/{item}.log",
    wildcard_constraints:
        representation=one_of(STUDY.config.models),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        **demands("embed"),
    params:
        script=python("embed.py"),
        settings=settings(STUDY.embed),
        fingerprint=fingerprint(STUDY.embed),
        data=DATA,
        cache=cache_of("embed"),
        device=DEVICE,
    shell:
        "{params.script} --images {input.images:q} --record {input.record:q} --model {input.model:q}"
        " --data {params.data:q} --cache {params.cache:q} --device {params.device} --points {output.points:q}"
        " --output {output.record:q} --settings {params.settings:q} --fingerprint {params.fingerprint}"
        " --place 'datasets.{wildcards.dataset} through models.{wildcards.representation}' --log {log:q}"


rule layers:
    """The dimension at each layer of a model."""
    input:
        images=images_of_item("images"),
        record=images_of_item("record"),
        model=ancient(local_model),
        own=ancient(files_of_own_model),
        fetched=ancient(fetched_model("layers")),
    output:
        record="<results>/analyses/layers/{dataset}/{representation}.json",
        activations="<results>/analyses/layers/{dataset}/{representation}.npz",
    log:
        "<logs>/layers/{dataset}/{representation}.log",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        **demands("layers"),
    params:
        script=python("layers.py"),
        settings=settings(STUDY.layers),
        fingerprint=fingerprint(STUDY.layers),
        data=DATA,
        cache=cache_of("layers"),
        device=DEVICE,
    shell:
        "{params.script} --images {input.images:q} --record {input.record:q} --model {input.model:q}"
        " --data {params.data:q} --cache {params.cache:q} --device {params.device} --output {output.record:q}"
        " --activations {output.activations:q} --settings {params.settings:q} --fingerprint {params.fingerprint}"
        " --place 'datasets.{wildcards.dataset} through models.{wildcards.representation}' --log {log:q}"
