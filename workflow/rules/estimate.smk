rule estimate:
    """One estimator at one k, for every item of a dataset."""
    input:
        index_file="<results>/neighbors/{dataset}/{representation}/index.json",
        arrays=arrays_of_dataset,
        plan=plan_of_dataset,
    output:
        "<results>/estimates/{dataset}/{representation}/{estimator}/k{k}.tsv",
    log:
        "<logs>/estimate/{dataset}/{representation}/{estimator}/{k}.log",
    group:
        batch("estimate", "estimate")
    conda:
        ENVIRONMENT
    threads: threads_for("estimate")
    resources:
        **demands("estimate"),
    params:
        script=python("estimate.py"),
        settings=settings(STUDY.estimate),
        fingerprint=fingerprint(STUDY.estimate),
        device=DEVICE,
    shell:
        "{params.script} --index {input.index_file:q} --device {params.device} --threads {threads}"
        " --output {output:q} --settings {params.settings:q} --fingerprint {params.fingerprint}"
        " --place datasets.{wildcards.dataset} --log {log:q}"


rule analyze:
    """Intervals, nulls or another analysis, for every item of a dataset."""
    input:
        index_file="<results>/neighbors/{dataset}/{representation}/index.json",
        arrays=arrays_of_dataset,
        plan=plan_of_dataset,
    output:
        "<results>/analyses/{analysis}/{dataset}/{representation}.json",
    log:
        "<logs>/analyze/{analysis}/{dataset}/{representation}.log",
    # These outlast the estimates, which can then run beside them.
    priority: 1
    group:
        batch("analyze", "analyze")
    conda:
        ENVIRONMENT
    threads: threads_for("analyze")
    resources:
        **demands("analyze"),
    params:
        script=python("analyze.py"),
        settings=settings(STUDY.analyze),
        fingerprint=fingerprint(STUDY.analyze),
        cache=cache_of("analyze"),
        device=DEVICE,
    shell:
        "{params.script} --index {input.index_file:q} --cache {params.cache:q} --device {params.device}"
        " --threads {threads} --output {output:q} --settings {params.settings:q}"
        " --fingerprint {params.fingerprint} --place 'datasets.{wildcards.dataset}: {wildcards.analysis}'"
        " --log {log:q}"


rule compare:
    """A dataset's representations against one another, and against those of other datasets."""
    input:
        indices=indices_compared,
    output:
        "<results>/analyses/compare/{dataset}.json",
    log:
        "<logs>/compare/{dataset}.log",
    group:
        batch("analyze", "compare")
    conda:
        ENVIRONMENT
    threads: threads_for("compare")
    resources:
        **demands("compare"),
    params:
        script=python("compare.py"),
        settings=settings(STUDY.compare),
        fingerprint=fingerprint(STUDY.compare),
    shell:
        "{params.script} --indices {input.indices:q} --threads {threads} --output {output:q}"
        " --settings {params.settings:q} --fingerprint {params.fingerprint}"
        " --place 'datasets.{wildcards.dataset}: compare' --log {log:q}"


rule experiment:
    """A simulation that needs no dataset."""
    output:
        "<results>/experiments/{experiment}.json",
    log:
        "<logs>/experiment/{experiment}.log",
    conda:
        ENVIRONMENT
    resources:
        **demands("experiment"),
    params:
        script=python("experiment.py"),
        settings=settings(STUDY.experiment),
        fingerprint=fingerprint(STUDY.experiment),
    shell:
        "{params.script} --output {output:q} --settings {params.settings:q}"
        " --fingerprint {params.fingerprint} --place experiments.{wildcards.experiment} --log {log:q}"
