"""Writing users' text into a table that a spreadsheet may open."""


def as_text(cell: str) -> str:
    """`cell`, behind an apostrophe if a spreadsheet would run it as a formula.

    Example:
        >>> as_text("=1+1"), as_text("dog")
        ("'=1+1", 'dog')
    """
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
