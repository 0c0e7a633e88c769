"""The real card sorts that the tests and benchmarks share, and their best totals."""

from marketlit import datasets, piles

KS = (4, 6, 8, 12, 20)

# The fewest mismatches known at each k in KS. All are proved optimal but UNPROVED.
BEST = {
    "kardsort": (17, 10, 6, 1),
    "choc": (269, 176, 129, 89, 50),
    "aroma": (416, 340, 287, 237, 185),
    "perfume": (265, 215, 189, 154, 113),
    "kinship": (795, 570, 452, 248, 106),
    "juice": (208, 144, 114, 85, 52),
    "uxrozum": (1183, 842, 687, 525, 396),
    "E50": (1164, 931, 822, 711, 583),
    "B50": (1768, 1577, 1458, 1287, 1103),
}
UNPROVED = {("E50", 4), *(("B50", k) for k in KS)}

LONG = {
    "kardsort": (
        "kardsort.csv",
        "user_id",
        "card_label",
        "category_id",
        "category_label",
    ),
    "uxrozum": ("uxrozum.xlsx", "ID", "Card", "Group_id", "Group_name"),
    "uxtweak": ("uxtweak.csv", "respondent", "card", "categoryId", "category"),
}


def real_sorts(outside, name):
    """A study by name; B30, B50, E30 and E50 are the four in the UXtweak file."""
    if name == "kinship":
        return datasets.kinship()
    if name in ("choc", "aroma", "perfume", "juice"):
        suffix = ".xlsx" if name == "juice" else ".csv"
        return piles.read_matrix(outside / "piles" / (name + suffix))
    file, participant, item, pile, label = LONG.get(name, LONG["uxtweak"])
    return piles.read(
        outside / "piles" / file,
        participant=participant,
        item=item,
        pile=pile,
        label=label,
        where=() if name in LONG else f"variant={name}",
    )
