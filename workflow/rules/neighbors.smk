rule timescale:
    """The Theiler window and least stride of one item, and the rows that each stride leaves."""
    input:
        points=points_of_item("points.npy"),
        screened=where_bursts_go(points_of_item("screened.npy")),
        record=points_of_item("record.json"),
    output:
        record="<results>/timescales/{dataset}/{item}.json",
    log:
        "<logs>/timescale/{dataset}/{item}.log",
    priority: 1
    group:
        batch("read", "timescale")
    conda:
        ENVIRONMENT
    resources:
        **demands("timescale"),
    params:
        script=python("timescale.py"),
        settings=settings(STUDY.timescale),
        fingerprint=fingerprint(STUDY.timescale),
        place=PLACE,
    shell:
        "{params.script} --points {input.points:q} --screened {input.screened:q} --record {input.record:q}"
        " --output {output.record:q} --settings {params.settings:q} --fingerprint {params.fingerprint}"
        " --place {params.place:q} --log {log:q}"


checkpoint plan:
    """One stride, one n and matching channels for all items of a time series or cohort."""
    input:
        listing=ancient(items_of_dataset),
        timescales=timescales_of_dataset,
    output:
        "<results>/plans/{dataset}.json",
    log:
        "<logs>/plan/{dataset}.log",
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    params:
        script=python("plan.py"),
        settings=settings(STUDY.plan),
        fingerprint=fingerprint(STUDY.plan),
        folder=lambda wildcards, input: Path(input.timescales[0]).parent,
    shell:
        "{params.script} --items {input.listing:q} --timescales {params.folder:q} --output {output:q}"
        " --settings {params.settings:q} --fingerprint {params.fingerprint}"
        " --place datasets.{wildcards.dataset} --log {log:q}"


rule neighbors:
    """One item's exact neighbours, for every estimator and k."""
    input:
        points=points_of_item("points.npy"),
        screened=where_bursts_go(points_of_item("screened.npy")),
        record=points_of_item("record.json"),
        timescale=where_bursts_go(timescale_of_item),
        # Its values become settings, so a plan that is made again with the same values repeats no search.
        plan=ancient(wait_for_plan),
    output:
        record="<results>/neighbors/{dataset}/{representation}/{item}/record.json",
        distances="<results>/neighbors/{dataset}/{representation}/{item}/distances.npy",
        indices="<results>/neighbors/{dataset}/{representation}/{item}/indices.npy",
        used="<results>/neighbors/{dataset}/{representation}/{item}/used.npy",
        queries="<results>/neighbors/{dataset}/{representation}/{item}/queries.npy",
    log:
        "<logs>/neighbors/{dataset}/{representation}/{item}.log",
    group:
        batch("search", "neighbors")
    conda:
        ENVIRONMENT
    threads: threads_for("neighbors")
    resources:
        **demands("neighbors"),
    params:
        script=python("neighbors.py"),
        settings=planned_search,
        fingerprint=fingerprint(STUDY.neighbors),
        place=PLACE,
        device=DEVICE,
    shell:
        "{params.script} --points {input.points:q} --screened {input.screened:q} --record {input.record:q}"
        " --timescale {input.timescale:q} --device {params.device} --threads {threads}"
        " --output {output.record:q} --settings {params.settings:q} --fingerprint {params.fingerprint}"
        " --place {params.place:q} --log {log:q}"


rule index:
    """A dataset's finished searches, listed in one file."""
    input:
        listing=ancient(items_of_dataset),
        searches=searches_of_dataset,
        plan=plan_of_dataset,
    output:
        "<results>/neighbors/{dataset}/{representation}/index.json",
    log:
        "<logs>/index/{dataset}/{representation}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        script=python("index.py"),
        fingerprint=fingerprint(STUDY.index),
        folder=subpath(output[0], parent=True),
    shell:
        "{params.script} --items {input.listing:q} --searches {params.folder:q} --plan {input.plan:q}"
        " --output {output:q} --fingerprint {params.fingerprint} --place datasets.{wildcards.dataset}"
        " --log {log:q}"
