"""Mixed dimensions, scale, projections and the hull."""

from dimflow.paper.evidence import p_value
from dimflow.report.sections.section import Section, how_many
from dimflow.stats.results import Results

CONVERGED_BELOW = 1.1


def twonn(results: Results) -> Section:
    found = []
    for name, fits in results.each("twonn").items():
        interval = " (95% credible interval {credible_low:.2f} to {credible_high:.2f})".format(**fits.iloc[0])
        found.append(
            f"{name}: posterior mean {fits['posterior'].mean():.2f}{interval * (len(fits) == 1)}, linear fit"
            f" {fits['linear'].mean():.2f};"
            f" {how_many(fits['mixed'], 'mixed dimensions are flagged', 'one Pareto law fits')}."
        )
    return Section(
        "TwoNN",
        "μ is the ratio of the second neighbour's distance to the first's. One dimension gives a straight line, and a"
        " mixture bends below it.",
        found,
        "A mixture of dimensions was flagged by a one-sided Gini test of the TwoNN log ratios, at p < 0.01.",
    )


def scale(results: Results) -> Section:
    found = []
    for name, own in results.each("scale").items():
        parts = (
            f"{method} runs from {fits['id_at_smallest'].mean():.1f} to {fits['id_at_largest'].mean():.1f}, with "
            + how_many(fits["plateau"], f"a plateau at {fits['id'].mean():.2f}", "no plateau")
            for method, fits in own.groupby("method")
        )
        found.append(f"{name}: {'; '.join(parts)}.")
    return Section(
        "Dimension against scale",
        "Noise raises the estimate at small scales. Shading marks a plateau.",
        found,
        "Scale dependence was measured by decimation and by Gride; a plateau is the longest run of at least three steps"
        " that stays within 10% while the scale grows by 30% or more.",
    )


def correlation(results: Results) -> Section:
    found = [
        f"{name}: {fits['id'].mean():.2f}, for radii of {fits['radius_low'].mean():.3g} to"
        f" {fits['radius_high'].mean():.3g};"
        f" {how_many(~fits['power_law'], 'no range has a steady slope', 'the slope is steady there')}."
        for name, fits in results.each("correlation").items()
    ]
    method = (
        "The correlation dimension was fitted over the longest range of radii in which the local slope stayed"
    )
    return Section(
        "Correlation dimension",
        "The dimension is the slope of the blue range.",
        found,
        f"{method} within 10%.",
    )


def pca(results: Results) -> Section:
    found = []
    for name, fits in results.each("pca").items():
        gap = how_many(
            fits["clear_gap"],
            f"a clear gap after {fits['gap'][fits['clear_gap']].median():.0f}",
            "no clear gap",
        )
        found.append(
            f"{name}: {fits['components'].mean():.0f} components hold {fits['variance'].iloc[0]:.0%} of the variance;"
            f" participation ratio {fits['participation_ratio'].mean():.1f}; {gap}."
        )
    caption = "The dotted line is the variance threshold. A gap is clear where one component's variance is five times"
    return Section("Projective estimate", f"{caption} the next's.", found)


def hidalgo(results: Results) -> Section:
    found, points, related = [], results.each("hidalgo_points"), results.each("hidalgo_covariate")
    for name, every in results.each("hidalgo").items():
        item, items = every["item"].iloc[0], every["item"].nunique()
        own, uncertain = every[every["item"] == item], points[name]["uncertain"][points[name]["item"] == item]
        agreement = (
            "agree"
            if own["r_hat"].max() < CONVERGED_BELOW
            else "do not agree, so take the split as one of several"
        )
        found.append(
            f"{name}{f', {item} (the first of {items})' * (items > 1)}: {len(own)} components, of dimension"
            f" {', '.join(f'{value:.1f}' for value in own['id'])}; {uncertain.mean():.0%} of points are uncertain."
            f" R-hat is at most {own['r_hat'].max():.2f} (the chains {agreement}), with at least"
            f" {own['effective_draws'].min():.0f} effective draws."
        )
        for row in related[name].head(1).itertuples() if name in related else ():
            found[-1] += (
                f" The components explain {row.explained:.0%} of the variation in {row.covariate}"
                f" (p = {p_value(row.p)})."
            )
    return Section(
        "Manifolds of different dimension",
        "Left: points by their most probable component; uncertain ones are grey. Then each dimension with its 95%"
        " credible interval."
        + " Right: the covariate's median and quartiles, or its commonest value."
        * bool(related),
        found,
        "Manifolds of different dimension were separated with Hidalgo (Allegra et al., 2020), by parallel Gibbs chains"
        " that started from annealed labellings.",
    )


def hull(results: Results) -> Section:
    found = []
    for name, own in results.each("hull").items():
        shares, dimension = own.groupby("components")["inside"].mean(), own["id"].mean()
        nearest = min(shares.index, key=lambda components: abs(components - dimension))
        found.append(
            f"{name}: along {nearest} components, the nearest to its dimension of {dimension:.1f},"
            f" {shares[nearest]:.0%} of held-out points are inside."
        )
    return Section(
        "Interpolation of held-out points",
        "Bars are 95% binomial intervals; the dotted line is the intrinsic dimension.",
        found,
        "Held-out points were tested exactly for membership of the others' convex hull, along the others' leading"
        " principal components.",
    )
