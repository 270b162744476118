"""Cells of a spreadsheet that say more than their text."""

import re
from decimal import Decimal

_SHEET_ERROR = re.compile(r"\s*(#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|Err:\d{3})")


class Percentage(str):
    """A number that the sheet stores as a fraction and shows in per cent. Its text is as in `98%`."""

    @classmethod
    def of(cls, fraction: float) -> "Percentage":
        return cls(f"{Decimal(f'{fraction:.15g}').scaleb(2):f}%")  # a sheet keeps 15 digits

    @property
    def fraction(self) -> float:
        return float(Decimal(self.removesuffix("%")).scaleb(-2))


class Unreadable(str):
    """A cell whose value the file does not hold. It is a fault wherever its value is needed."""

    help: str


class Uncalculated(Unreadable):
    help = "this formula has no result in the file: open it in a spreadsheet program, recalculate it and save it"


class LostMemo(Unreadable):
    help = "its text is in a memo file (.dbt or .fpt): put that beside the table"


def fault_in(cell: object) -> str:
    """How to mend a cell that holds no value, though it should. Empty for any other."""
    if isinstance(cell, Unreadable):
        return cell.help
    return "mend the formula in the spreadsheet" if isinstance(cell, str) and _SHEET_ERROR.match(cell) else ""
