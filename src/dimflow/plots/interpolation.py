"""Interpolation probability in simulation."""

from dimflow.plots.style import Drawing, colours, grid, share_with_interval
from dimflow.stats.results import Results


def draw(results: Results) -> Drawing:
    rows, surfaces = results.table("interpolation"), results.table("interpolation_surfaces")
    figure, [axes] = grid(1, rows["n"].nunique() + 1, 2.8, 2.7, sharey=True)
    colour = colours([*rows["density"], *surfaces["surface"]])
    for panel, (n, own) in zip(axes, rows.groupby("n"), strict=False):
        for density, line in own.groupby("density", sort=False):
            share_with_interval(panel, line, "d", color=colour[density], label=str(density).replace("_", "-"))
        panel.set(title=f"n = {n:,} (simulated)", xlabel="Dimension d")
    for surface, line in surfaces.groupby("surface", sort=False):
        share_with_interval(axes[-1], line, "coordinates", color=colour[surface], label=surface)
    axes[-1].set(title=f"Surfaces of dimension 2, n = {surfaces['n'].max():,}", xlabel="Coordinates")
    axes[0].legend(fontsize=7)
    axes[-1].legend(fontsize=7)
    return Drawing(figure, rows)
