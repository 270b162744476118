"""Small made-up workbooks, written as three programs write them."""

import io
import zipfile
from typing import NamedTuple
from xml.sax.saxutils import escape

import xlsxwriter
import xlwt


class Percent(NamedTuple):
    fraction: float


class Formula(NamedTuple):
    """One that was never calculated."""

    text: str


class Sheet(NamedTuple):
    rows: list
    merges: tuple = ()  # (first row, first column, last row, last column)
    hidden: bool = False


def _cells(sheet):
    return ((r, c, cell) for r, row in enumerate(sheet.rows) for c, cell in enumerate(row) if cell is not None)


def xlsx(*sheets):
    with xlsxwriter.Workbook(out := io.BytesIO(), {"strings_to_formulas": False}) as book:
        percent = book.add_format({"num_format": "0.0%"})
        for sheet in sheets:
            page = book.add_worksheet()
            for merge in sheet.merges:
                page.merge_range(*merge, "")
            for r, c, cell in _cells(sheet):
                if isinstance(cell, Formula):
                    page.write_formula(r, c, cell.text)
                else:
                    page.write(r, c, *((cell.fraction, percent) if isinstance(cell, Percent) else (cell,)))
            page.hide() if sheet.hidden else page.activate()
    return out.getvalue()


def xls(*sheets):
    book, percent = xlwt.Workbook(), xlwt.easyxf(num_format_str="0.0%")
    for number, sheet in enumerate(sheets, 1):
        page = book.add_sheet(f"Sheet{number}", cell_overwrite_ok=True)
        page.visibility = int(sheet.hidden)
        for top, left, bottom, right in sheet.merges:
            page.merge(top, bottom, left, right)
        for r, c, cell in _cells(sheet):
            cell = xlwt.Formula(cell.text) if isinstance(cell, Formula) else cell
            page.write(r, c, *((cell.fraction, percent) if isinstance(cell, Percent) else (cell,)))
    book.save(out := io.BytesIO())
    return out.getvalue()


def _ods_cell(sheet, r, c, cell):
    keys = "".join(
        f' table:number-rows-spanned="{bottom - top + 1}" table:number-columns-spanned="{right - left + 1}"'
        for top, left, bottom, right in sheet.merges
        if (top, left) == (r, c)
    )
    if isinstance(cell, str):
        return f'<table:table-cell office:value-type="string"{keys}><text:p>{escape(cell)}</text:p></table:table-cell>'
    if isinstance(cell, Formula):
        keys += f' table:formula="of:={cell.text}"'
    elif isinstance(cell, Percent):
        keys += f' office:value-type="percentage" office:value="{cell.fraction}"'
    elif cell is not None:
        keys += f' office:value-type="float" office:value="{cell}"'
    return f"<table:table-cell{keys}/>"


def ods_of(body):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    hidden = '<style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>'
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", f"<office:document-content {spaces}>{hidden}{body}</office:document-content>")
    return out.getvalue()


def ods(*sheets):
    body = ""
    for number, sheet in enumerate(sheets, 1):
        body += f'<table:table table:name="Sheet{number}" table:style-name="{"hidden" if sheet.hidden else "shown"}">'
        for r, row in enumerate(sheet.rows):
            cells = "".join(_ods_cell(sheet, r, c, cell) for c, cell in enumerate(row))
            body += (
                f'<table:table-row>{cells}<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
            )
        body += '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
        body += "</table:table>"
    return ods_of(body)
