"""The optional analyses and experiments, and their settings. One that is left out takes the function's default."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dimflow.analyses.hidalgo.settings import check_settings
from dimflow.core.errors import InputError, located, suggestion
from dimflow.core.fields import AnyCase, Count, Labels, OneOrMore, Positive, Section, Text, validated
from dimflow.estimators.catalog import checked_name

Counts = Annotated[list[Count] | None, OneOrMore, Field(min_length=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Shares = Annotated[list[Annotated[float, Field(ge=0)]] | None, OneOrMore, Field(min_length=1)]
Estimator = Annotated[str, AfterValidator(lambda name: checked_name(name, [3]))]
NEURAL = ("recordings", "population", "matrix")


class Options(Section):
    # As module:function, under dimflow.
    function: ClassVar[str]
    # The function's tables after the first. Each is written to stats/NAME_PART.tsv.
    parts: ClassVar[tuple[str, ...]] = ()
    # None for every kind of dataset.
    kinds: ClassVar[tuple[str, ...] | None] = None


class WithEstimator(Options):
    """These default to the study's headline k, and to its first estimator that is quick to resample."""

    estimator: Estimator | None = None
    k: Count | None = None


class WithEstimators(Options):
    estimators: Annotated[list[Estimator] | None, OneOrMore] = None
    k: Count | None = None


class Dimension(Options):
    function, parts = "analyses.dimension.estimate:dimension_tables", ("curve",)


class Intervals(WithEstimators):
    function = "analyses.intervals:intervals"


class Nulls(WithEstimators):
    function = "analyses.nulls:null_estimates"
    draws: Annotated[Count, Field(ge=3)] | None = None


class SampleSize(WithEstimators):
    function, parts = "analyses.sample_size:sample_size_curve", ("curve",)
    draws: Count | None = None


class TwoNN(Options):
    function, parts = "analyses.twonn:twonn", ("fit",)
    prior: tuple[Positive, Positive] | None = None
    discard: Share | None = None


class Scale(Options):
    function, parts = "analyses.scale:scale_dependence", ("curve",)
    largest_k: Annotated[Count, Field(ge=8, le=8192)] | None = None


class Correlation(Options):
    function, parts = "analyses.correlation:correlation_dimension", ("curve",)


class Pca(Options):
    function, parts = "analyses.pca:pca_dimension", ("curve",)
    variance: Share | None = None


class Hidalgo(Options):
    function, parts = "analyses.hidalgo.tables:hidalgo_tables", ("points", "chains", "covariate")
    components: Count | None = None
    covariate: str | None = None
    q: Count = 3
    xi: float = 0.8
    sweeps: Count = 2000
    burn_in: float = 0.5
    thin: Count = 5
    chains: Count = 4
    certainty: Share | None = None

    @model_validator(mode="after")
    def _leaves_draws(self) -> Self:
        check_settings(self.components, self.q, self.xi, self.sweeps, self.burn_in, self.thin, self.chains)
        return self


class Classes(WithEstimator):
    function = "analyses.classes:class_dimensions"
    labels: str | None = None


class Layers(WithEstimator):
    function = "analyses.layers:layer_dimensions"
    layers: Annotated[list[Text] | None, OneOrMore, Field(min_length=1)] = None
    pooling: Annotated[Literal["flatten", "mean", "cls", "last", "tokens"] | None, AnyCase] = None
    logits: bool | None = None
    untrained: bool | None = None
    compare: bool | None = None
    save: bool | None = None
    gigabytes: Positive | None = None


class Compare(Options):
    function = "analyses.pairing:comparisons"
    against: Annotated[list[str], OneOrMore] = []  # noqa: RUF012
    by: str | None = None
    labels: str | None = None
    k: Count = 30


class Axis(WithEstimator):
    function = "analyses.axis:on_one_axis"
    n: Count | None = None
    units: Count | None = None


class Local(WithEstimator):
    function = "analyses.local:local_table"


class PerText(WithEstimator):
    function, kinds = "analyses.local:trial_dimensions", ("text", "audio", "matrix")


class Hull(WithEstimator):
    function = "analyses.interpolation:interpolation_probability"
    components: Counts = None
    held_out: Count | None = None


class Shuffle(WithEstimator):
    function, kinds = "analyses.shuffle:shuffle_null", NEURAL
    draws: Annotated[Count, Field(ge=2)] | None = None
    units: Count | None = None


class Regions(WithEstimator):
    function, kinds = "analyses.regions:region_dimensions", NEURAL
    groups: dict[str, Annotated[list[int | str], OneOrMore]]
    draws: Count | None = None


class Windows(WithEstimator):
    function, parts, kinds = "analyses.windows:window_dimensions", ("series",), NEURAL
    length: Positive
    step: Positive | None = None
    state: str | None = None
    rest: Labels | None = None
    score: str | None = None


class TimeCourse(WithEstimator):
    function, kinds = "analyses.time_course:time_course", ("recordings", "population")
    length: Positive | None = None
    step: Positive | None = None


class Scalp(WithEstimator):
    function, kinds = "analyses.scalp:scalp_dimensions", ("recordings",)
    sensors: Count | None = None


class Readout(Options):
    function = "analyses.readout:readout_dimension"
    parts = ("curve",)
    kinds = ("population", "matrix", "images")
    conditions: str | None = None
    accuracy: Share | None = None


class Factors(Options):
    function, parts, kinds = "analyses.factors:factor_dimension", ("curve",), NEURAL


class CvPca(Options):
    function, parts, kinds = "analyses.cvpca:cvpca", ("curve",), ("population", "matrix")
    stimuli: str | None = None
    ranks: tuple[Count, Count] | None = None


class Simulation(Options):
    d: Counts = None
    trials: Count | None = None


class Interpolation(Simulation):
    function, parts = "experiments.interpolation:simulate_interpolation", ("surfaces",)
    n: Counts = None


class Threshold(Simulation):
    function = "experiments.threshold:simulate_threshold"
    multiples: Shares = None


class GaussianHull(Simulation):
    function = "experiments.gaussian_hull:simulate_gaussian_hull"
    n: Counts = None
    variances: Shares = None


class Bound(Simulation):
    function = "experiments.bound:simulate_bound"
    n: Count | None = None
    epsilons: Shares = None


class Accuracy(Options):
    function = "experiments.accuracy:estimator_accuracy"
    estimators: Annotated[list[Estimator] | None, OneOrMore] = None
    n: Count | None = None
    noise: Shares = None
    draws: Count | None = None


# In the order of the report. Each has a figure, drawn by the module of its name in dimflow.plots,
# and a function of its name in dimflow.report.sections.
ANALYSES: dict[str, type[Options]] = {
    "dimension": Dimension,
    "intervals": Intervals,
    "nulls": Nulls,
    "sample_size": SampleSize,
    "twonn": TwoNN,
    "scale": Scale,
    "correlation": Correlation,
    "pca": Pca,
    "hidalgo": Hidalgo,
    "classes": Classes,
    "layers": Layers,
    "compare": Compare,
    "axis": Axis,
    "local": Local,
    "per_text": PerText,
    "hull": Hull,
    "shuffle": Shuffle,
    "regions": Regions,
    "windows": Windows,
    "time_course": TimeCourse,
    "scalp": Scalp,
    "readout": Readout,
    "factors": Factors,
    "cvpca": CvPca,
}
# These read more than one dataset's stored search.
OWN_RULES = ("layers", "compare")
EXPERIMENTS: dict[str, type[Options]] = {
    "interpolation": Interpolation,
    "threshold": Threshold,
    "gaussian_hull": GaussianHull,
    "bound": Bound,
    "accuracy": Accuracy,
}


Switches = dict[str, dict[str, Any] | Literal[False]]


def switches_of(given: Any, known: dict[str, type[Options]] = ANALYSES) -> Switches:
    """Accept names in a list, or a mapping from each name to its settings, to true, or to false."""
    switches: Switches = {}
    for entry in given if isinstance(given, list) else [given or {}]:
        for name, options in (entry if isinstance(entry, dict) else {str(entry): True}).items():
            if (key := str(name).lower()) not in known:
                raise InputError(f"unknown name '{name}'. {suggestion(key, known)}")
            with located(key):
                settings = {} if options in (True, None) else options
                switches[key] = options is not False and validated(known[key], settings).model_dump(
                    exclude_none=True
                )
    return switches


Analyses = Annotated[Switches, BeforeValidator(lambda given: switches_of(given))]
Experiments = Annotated[Switches, BeforeValidator(lambda given: switches_of(given, EXPERIMENTS))]
