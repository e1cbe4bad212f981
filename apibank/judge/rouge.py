"""ROUGE-L with the numbers of the `rouge` package, which the paper used and which crashes on empty or long text."""


def rouge_l(reference: str, reply: str) -> float:
    """Summary-level F1 (Lin 2004) over distinct words: case-sensitive, with sentences cut at every full stop."""
    expected, given = _sentences(reference), _sentences(reply)
    shared = {word for one in expected for other in given for word in _common_subsequence(one, other)}
    if not shared:
        return 0.0
    distinct = [len({word for sentence in sentences for word in sentence}) for sentences in (expected, given)]
    return 2 * len(shared) / sum(distinct)


def _sentences(text: str) -> list[tuple[str, ...]]:
    # That package counts the blank after a last full stop as a word. A repeated sentence adds nothing.
    return list(dict.fromkeys(tuple(sentence.split() or [""]) for sentence in text.split(".") if sentence))


def _common_subsequence(reference: tuple[str, ...], reply: tuple[str, ...]) -> list[str]:
    vocabulary = set(reference)
    candidates = [word for word in reply if word in vocabulary]
    lengths = [[0] * (len(candidates) + 1)]
    for word in reference:
        above, row = lengths[-1], [0]
        for at, candidate in enumerate(candidates):
            row.append(above[at] + 1 if word == candidate else max(above[at + 1], row[at]))
        lengths.append(row)
    found, down, across = [], len(reference), len(candidates)
    while down and across:
        if reference[down - 1] == candidates[across - 1]:
            found.append(reference[down - 1])
            down, across = down - 1, across - 1
        elif lengths[down - 1][across] > lengths[down][across - 1]:
            down -= 1
        else:
            across -= 1
    return found
