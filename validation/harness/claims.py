"""The names that a check may claim."""

STATEMENTS = [
    f"{kind} {number}"
    for kind, count in (("Theorem", 3), ("Proposition", 3), ("Lemma", 23), ("Remark", 3))
    for number in range(1, count + 1)
]
FOUNDATIONS = ["Model", "Definition 1", "Recursion (7)", "Algorithm 1", "Algorithm 2", "Regime", "Engine"]
CLAIMS = STATEMENTS + FOUNDATIONS
ERRATA = [f"E{number}" for number in range(1, 10)]
