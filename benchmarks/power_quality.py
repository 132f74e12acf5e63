"""The figures in docs/power.md: `python -m benchmarks.power_quality [PAIRS]`.

It simulates many pairs once. Cut into studies, they give the main test's power by counting.
Cut into pools, they give what `hri-aif power` would have said.
"""

import sys

import pandas as pd
from scipy import stats

from hri_active_inference.evaluation.power import POOL, pair_means, power_curve, simulate_pool
from hri_active_inference.evaluation.statistics import contrast_of_pairs

CONFIG = {"bot_gaze": "humanlike", "bot_coupling": 0.5}
SIZES = (5, 7, 10, 15)


def compare(pairs: int = 600) -> pd.DataFrame:
    means = pair_means(simulate_pool(pairs, 1, CONFIG, None))
    means["unit"] = pd.factorize(means["pair"])[0]
    wide = means.pivot_table("synchrony", "unit", "condition")
    differences = (wide["human"] - wide["bot"]).to_numpy()
    pools = differences[: pairs // POOL * POOL].reshape(-1, POOL)
    said = pd.DataFrame([row for pool in pools for row in power_curve(pool, SIZES, 0)])
    rows = []
    for size in SIZES:
        whole = means[means["unit"] < pairs // size * size]
        studies = [study for _, study in whole.groupby(whole["unit"] // size)]
        found = sum(contrast_of_pairs(s, "synchrony", "human", "bot")["p"] < 0.05 for s in studies)
        low, high = stats.binomtest(int(found), len(studies)).proportion_ci()
        own, share = said[said["pairs"] == size], found / len(studies)
        rows.append(
            {
                "pairs": size,
                "counted": f"{found} of {len(studies)}: {share:.2f} ({low:.2f} to {high:.2f})",
                "said": f"{own.power.mean():.2f} ({own.power.min():.2f} to {own.power.max():.2f})",
                "covering": f"{((own.low <= share) & (share <= own.high)).sum()} of {len(own)}",
            }
        )
    return pd.DataFrame(rows)


if __name__ == "__main__":
    print(compare(*map(int, sys.argv[1:])).to_string(index=False))
