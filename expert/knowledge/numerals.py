"""Numbers as people write them: with a decimal point or comma, thousands marks, and a unit or a currency sign."""

import re
import unicodedata
from typing import Literal, NamedTuple

from .words import fold

DecimalMark = Literal["point", "comma"]

_SIGNS = str.maketrans("−٫٪", "-.%")
_GROUPING_SPACE = re.compile(r"(?<=\d)[ '’٬](?=\d{3}(?!\d))")
_QUANTITY = re.compile(
    r"(?P<sign>[+-]?) ?(?P<before>[^\d\s+\-.,]{0,4}) ?(?P<inner_sign>[+-]?)"
    r"(?P<digits>[.,]?\d[\d.,]*+(?:[eE][+-]?\d+)?) ?(?P<after>.*)"
)
EITHER_MARK = r"[1-9]\d{0,2}[.,]\d{3}"  # as in 1,234, where the mark may be a decimal mark or set off thousands
_AMBIGUOUS = re.compile(rf"[+-]?{EITHER_MARK}")
_FORMS: dict[DecimalMark, re.Pattern[str]] = {
    # The second form of grouping is the Indian one: 1,00,000.
    "point": re.compile(r"[+-]?([1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|\d*)(\.\d*)?([eE][+-]?\d+)?"),
    "comma": re.compile(r"[+-]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d+)?([eE][+-]?\d+)?"),
}
_TO_PYTHON = {"point": str.maketrans("", "", ","), "comma": str.maketrans(",", ".", ".")}
_POINT_CURRENCIES = ("$", "£", "¥", "₹")  # written before the number only where commas set off thousands
_CURRENCY_NAMES = {
    "$": ("usd", "us$", "cad", "aud", "nzd", "mxn", "dollar", "peso"),
    "r$": ("brl", "real", "reais"),
    "€": ("eur", "euro"),
    "£": ("gbp", "pound"),
    "¥": ("jpy", "yen", "cny", "rmb", "yuan", "元", "円"),
    "₹": ("inr", "rupee"),
    "%": ("percent", "per cent"),
}
_SIGN_OF = {name: sign for sign, names in _CURRENCY_NAMES.items() for name in names}


class Quantity(NamedTuple):
    numeral: str  # in ASCII, with its marks as they were written
    unit: str  # empty where there is none
    mark: DecimalMark | None = None  # where the currency sign shows it

    @property
    def ambiguous(self) -> bool:
        return self.mark is None and bool(_AMBIGUOUS.fullmatch(self.numeral))

    def amount(self, mark: DecimalMark | None = None) -> float | None:
        """`mark` settles a numeral that could be read with either. Failing that, it is the point."""
        fitting = [each for each, form in _FORMS.items() if form.fullmatch(self.numeral)]
        if not fitting:
            return None
        wanted = mark or self.mark
        return float(self.numeral.translate(_TO_PYTHON[wanted if wanted in fitting else fitting[0]]))


def normalised(text: str) -> str:
    """With ASCII digits and signs, and no spaces or apostrophes between groups of digits."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
        text = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)
    return _GROUPING_SPACE.sub("", text)


def quantity(text: str) -> Quantity | None:
    text = " ".join(normalised(text).split())
    if text.startswith("(") and text.endswith(")") and is_currency(text):  # as accounts show a loss
        text = "-" + text[1:-1]
    parts = _QUANTITY.fullmatch(text)
    if not parts or (parts["sign"] and parts["inner_sign"]):
        return None
    numeral = parts["sign"] + parts["inner_sign"] + parts["digits"]
    shows_point = parts["before"] in _POINT_CURRENCIES and "," in numeral
    return Quantity(numeral, parts["before"] + parts["after"], "point" if shows_point else None)


def is_currency(unit: str) -> bool:
    return any(unicodedata.category(char) == "Sc" for char in unit)


def is_currency_sign(unit: str) -> bool:
    """A sign alone, or after the capitals of a country, as in R$. `$k` and `M€` are not: they multiply."""
    return is_currency(unit[-1:]) and bool(re.fullmatch(r"(R|A|C|S|US|CA|AU|NZ|HK|MX)?.", unit))


def unit_key(unit: str) -> str:
    """Equal for two spellings of one unit: `Years` and `year`, or `EUR` and `€`."""
    key = fold(unit)
    if len(key) > len("ms") and key not in _SIGN_OF:
        key = key.removesuffix("s")
    return _SIGN_OF.get(key, key).replace(" ", "")


def fits_unit(written: str, declared: str) -> bool:
    """Whether a number that is written with this unit is in the declared one."""
    if not written or unit_key(written) == unit_key(declared):
        return True
    currency = re.split(r"/| per | an? ", declared)[0]  # `$5` will do for `dollars a month`
    return is_currency_sign(written) and (not declared or unit_key(written) == unit_key(currency))
