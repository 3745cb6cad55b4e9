# These rules run first, so that bad input stops a run before its heavy jobs start.


rule simulate:
    """One simulated EEG recording, as an EDF file."""
    output:
        recording="<results>/simulated/{dataset}/{item}.edf",
    log:
        "<logs>/simulate/{dataset}/{item}.log",
    priority: 2
    group:
        batch("read", "simulate")
    conda:
        ENVIRONMENT
    resources:
        **demands("simulate"),
    params:
        script=python("simulate.py"),
        settings=settings(STUDY.simulate),
        fingerprint=fingerprint(STUDY.simulate),
    shell:
        "{params.script} --output {output.recording:q} --settings {params.settings:q}"
        " --fingerprint {params.fingerprint} --place datasets.{wildcards.dataset} --log {log:q}"


rule preprocess:
    """One item as a matrix of points, through the reader of its kind."""
    input:
        files=ancient(files_of_item),
        listed=ancient(behind_the_list),
    output:
        record="<results>/points/{dataset}/raw/{item}/record.json",
        points="<results>/points/{dataset}/raw/{item}/points.npy",
        screened="<results>/points/{dataset}/raw/{item}/screened.npy",
    log:
        "<logs>/preprocess/{dataset}/{item}.log",
    wildcard_constraints:
        dataset=one_of(name for name, view in VIEWS.items() if view.dataset.kind != "images"),
    priority: 2
    group:
        batch("read", "preprocess")
    conda:
        ENVIRONMENT
    resources:
        **demands("preprocess"),
    params:
        script=python("preprocess.py"),
        settings=settings(STUDY.preprocess),
        fingerprint=fingerprint(STUDY.preprocess),
        place=PLACE,
        data=DATA,
    shell:
        "{params.script} --files {input.files:q} --data {params.data:q} --points {output.points:q}"
        " --screened {output.screened:q} --output {output.record:q} --settings {params.settings:q}"
        " --fingerprint {params.fingerprint} --place {params.place:q} --log {log:q}"


rule read_images:
    """The chosen images of a dataset, or whatever else it gives to a model."""
    input:
        files=ancient(files_of_item),
        listed=ancient(behind_the_list),
    output:
        record="<results>/images/{dataset}/record.json",
        images="<results>/images/{dataset}/images.npy",
        listing="<results>/images/{dataset}/stimuli.tsv",
    log:
        "<logs>/read_images/{dataset}.log",
    priority: 2
    group:
        batch("read", "read_images")
    conda:
        ENVIRONMENT
    resources:
        **demands("read_images"),
    params:
        script=python("read_images.py"),
        settings=settings(STUDY.read_images),
        fingerprint=fingerprint(STUDY.read_images),
        place=PLACE,
        data=DATA,
    shell:
        "{params.script} --files {input.files:q} --data {params.data:q} --images {output.images:q}"
        " --listing {output.listing:q} --output {output.record:q} --settings {params.settings:q} --fingerprint {params.fingerprint}"
        " --place {params.place:q} --log {log:q}"


use rule read_images as read_images_of_item with:
    output:
        record="<results>/images/{dataset}/{item}/record.json",
        images="<results>/images/{dataset}/{item}/images.npy",
        listing="<results>/images/{dataset}/{item}/stimuli.tsv",
    log:
        "<logs>/read_images/{dataset}/{item}.log",


rule pixels:
    """Images as points, by their pixels."""
    input:
        images=images_of_item("images"),
        record=images_of_item("record"),
    output:
        record="<results>/points/{dataset}/raw/{item}/record.json",
        points="<results>/points/{dataset}/raw/{item}/points.npy",
    log:
        "<logs>/preprocess/{dataset}/{item}.log",
    wildcard_constraints:
        dataset=one_of(name for name, view in VIEWS.items() if view.dataset.kind == "images"),
    priority: 2
    group:
        batch("read", "pixels")
    conda:
        ENVIRONMENT
    resources:
        **demands("pixels"),
    params:
        script=python("pixels.py"),
        settings=settings(STUDY.pixels),
        fingerprint=fingerprint(STUDY.pixels),
        place=PLACE,
    shell:
        "{params.script} --images {input.images:q} --record {input.record:q} --points {output.points:q}"
        " --output {output.record:q} --settings {params.settings:q} --fingerprint {params.fingerprint}"
        " --place {params.place:q} --log {log:q}"
