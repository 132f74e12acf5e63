"""Figures reported by Arima and Okada (2026), Sensors 26(2):604, for 14 people."""

# Tables 2 and 3, Hard trials. By condition and γ0: partner and self accuracy over all 12 trials,
# then on the twelfth.
ACCURACY = {
    ("human", 0.0): (0.583, 0.726, 0.786, 0.857),
    ("human", 0.1): (0.583, 0.726, 0.786, 0.857),
    ("human", 0.5): (0.619, 0.762, 0.929, 1.000),
    ("human", 0.9): (0.619, 0.762, 0.929, 1.000),
    ("bot", 0.0): (0.435, 0.595, 0.643, 0.714),
    ("bot", 0.1): (0.435, 0.595, 0.643, 0.714),
    ("bot", 0.5): (0.536, 0.673, 0.857, 0.786),
    ("bot", 0.9): (0.542, 0.679, 0.857, 0.786),
}
BEST_MODEL = {"precision": 0.964, "recall": 0.465, "f1": 0.627, "auc": 0.831, "mcc": 0.583}
TESTS = {
    "mixed_model": "effect −0.668 (SE 0.057); means 0.440 and 0.605",
    "wilcoxon": "W = 10, p = 0.005, d = 0.85; means 0.048 and −0.005",
}
BROWN_FORSYTHE = {
    "difficulty": "F(1, 76) = 61.06",
    "period": "p = 0.331",
    "interaction": "p = 0.082",
}
