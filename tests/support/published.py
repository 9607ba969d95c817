"""Published rating tables, as each unit's values by annotator."""

_OBSERVERS = {"A": "123321412...", "B": "1233224125.3", "C": ".3332342251.", "D": "12332441251."}
# Krippendorff, Content Analysis (2004): four observers, twelve units.
KRIPPENDORFF_2004 = [
    {who: int(row[unit]) for who, row in _OBSERVERS.items() if row[unit] != "."} for unit in range(12)
]

_DIAGNOSES = """
    444444 222555 233335 555555 222444 113333 333355 113334 114444 555555
    144444 124444 222333 144444 224445 333335 111455 111112 224444 133555
    555555 244444 224555 114444 144445 222224 111155 224444 133333 555555
"""
# Fleiss (1971), p. 379: thirty subjects, six ratings each.
FLEISS_1971 = [dict(zip("abcdef", map(int, subject), strict=True)) for subject in _DIAGNOSES.split()]


def contingency(table):
    """Two raters' units from a table of counts whose rows are separated by slashes. Values start at 1."""
    return [
        {"a": row, "b": column}
        for row, counts in enumerate(table.split("/"), 1)
        for column, count in enumerate(counts.split(), 1)
        for _ in range(int(count))
    ]
