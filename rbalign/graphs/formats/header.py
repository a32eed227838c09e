"""Column names: which rows are a header, and which of its columns hold the two ends of an edge."""

import re
from collections import defaultdict

# Words that mark the first and the second end, alone or beside a noun: "source", "to_id", "TargetNode".
_ENDS = re.findall(
    r"(\w+)/(\w+)",
    "source/target source/destination source/dest src/dst src/dest src/tgt src/trg from/to "
    "origin/destination origin/dest sender/receiver sender/recipient parent/child bait/prey ego/alter "
    "pre/post citing/cited follower/followee caller/callee",
)
# Marks that ordinary labels bear too, and so count only beside one of the nouns: "node1", "Protein B".
_SUFFIXES = [("1", "2"), ("a", "b"), ("u", "v"), ("i", "j"), ("start", "end"), ("head", "tail")]
_NOUNS = re.compile(
    r"\b(node|vertex|id|name|label|protein|gene|interactor|symbol|author|user|person|actor|character|item"
    r"|city|station|col|column)\b"
)
# The two kinds of vertex in two-mode data.
_AGENTS = r"(user|customer|author|actor|person|member|student|voter|plant|host|drug)"
_THINGS = r"(item|product|movie|film|paper|book|song|artist|group|event|course|pollinator|parasite|disease)"
#: Headers only in files where no label is a single letter.
LETTER_PAIRS = {("a", "b"), ("u", "v"), ("i", "j"), ("x", "y")}


def endpoint_pairs(names: list[str]) -> list[tuple[int, int]]:
    """The pairs of columns whose names say that they are the two ends of an edge, plainest first.

    >>> endpoint_pairs(["weight", "Target", "Source"]), endpoint_pairs(["protein1", "protein2", "score"])
    ([(2, 1)], [(0, 1)])
    """
    if names[:2] in (["V1", "V2"], ["X1", "X2"]):  # what R calls columns that have no names
        return [(0, 1)]
    columns: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for column, name in enumerate(names):
        words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name[:80])]
        for i, word in enumerate(words):
            columns[" ".join(words[:i]), " ".join(words[i + 1 :])].setdefault(word, column)
    pairs = {}
    for around, marks in columns.items():
        rest = " ".join(around).strip()
        has_noun = _NOUNS.search(rest)
        for first, second in (_ENDS if has_noun or not rest else []) + (_SUFFIXES if has_noun else []):
            if first in marks and second in marks and not (first in "1a" and marks.keys() & set("34c")):
                pairs[marks[first], marks[second]] = len(rest)
    plain = [pair for pair, rest in pairs.items() if rest == 0]
    return plain or sorted(pairs)


def names_two_modes(names: list[str]) -> bool:
    """Whether two columns are named for two kinds of vertex, such as userId and movieId."""
    kinds = [re.sub(r"s?[ _.]?(id|name)?$", "", name[:80].lower()) for name in names]
    return any(re.fullmatch(f"{_AGENTS},{_THINGS}", ",".join(pair)) for pair in (kinds, kinds[::-1]))


def names_vertices(names: list[str]) -> bool:
    """Whether the first column is named as a vertex's key, and the second not as another vertex."""
    pattern = r"(?i)(id|node|vertex|name),(?!.*(parent|id|node|vertex|neighbo))"
    return re.match(pattern, ",".join(names[:2])) is not None


def stem(name: str) -> str:
    """A name with its last mark blurred: node1 and node2 are no header if node3 is a label."""
    return re.sub(r"[a-z]$", "a", re.sub(r"\d+", "0", name[:80].lower()))
