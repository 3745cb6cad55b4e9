"""What each trained network learnt, and the linear rank of its noise-free state."""

import pandas as pd

from dimflow.stats.results import Results


def table(results: Results) -> pd.DataFrame:
    networks = pd.DataFrame(results.provenance["networks"]).drop(columns="singular_values")
    return networks.assign(predicted_rank=networks["rank"] + networks["inputs"])
