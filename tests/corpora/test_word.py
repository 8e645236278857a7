import io
import tempfile
import zipfile
from pathlib import Path

import docx
import pytest

import zoe
from zoe.corpora.guidelines import read_guideline

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
FOOTNOTES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"


def tag(name, *inside):
    return f"<w:{name}>{''.join(inside)}</w:{name}>"


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text):
    return tag("p", run(text))


def control(*inside, settings=""):
    return tag("sdt", tag("sdtPr", settings), tag("sdtContent", *inside))


def lines(*blocks, footnotes=""):
    blank, content = io.BytesIO(), io.BytesIO()
    docx.Document().save(blank)
    with zipfile.ZipFile(blank) as source, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        parts = {name: source.read(name) for name in source.namelist()}
        parts["word/document.xml"] = f"<w:document {NAMESPACES}>{tag('body', *blocks)}</w:document>"
        parts["word/footnotes.xml"] = f"<w:footnotes {NAMESPACES}>{footnotes}</w:footnotes>"
        link = f'<Relationship Id="notes" Type="{FOOTNOTES}" Target="footnotes.xml"/></Relationships>'
        links = "word/_rels/document.xml.rels"
        parts[links] = parts[links].decode().replace("</Relationships>", link)
        for name, part in parts.items():
            archive.writestr(name, part)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.docx")).write_bytes(content.getvalue())
        return list(filter(None, read_guideline(path).text.splitlines()))


@pytest.mark.parametrize("wrapper", ["ins", "moveTo", "hyperlink", "smartTag", "fldSimple", "customXml"])
def test_wrapped_words_are_kept(wrapper):
    assert lines(tag("p", run("Ask what they "), tag(wrapper, control(run("prefer"))), run("."))) == [
        "Ask what they prefer."
    ]


def test_deleted_and_moved_text_and_prompts_to_type_are_dropped():
    gone = tag("del", tag("r", tag("delText", "like"), "<w:tab/>")) + tag("moveFrom", run("first"))
    empty_control = control(run("Click to enter text."), settings="<w:showingPlcHdr/>")
    joined = tag("p", tag("pPr", tag("rPr", "<w:del/>")), run("Ask "), gone, empty_control)
    deleted_row = tag("tbl", tag("tr", tag("trPr", "<w:del/>"), tag("tc", paragraph("Old"))))
    assert lines(joined, paragraph("why."), deleted_row) == ["Ask why."]


def test_controls_around_paragraphs_rows_and_cells_and_nested_tables():
    inner = tag("tbl", tag("tr", tag("tc", paragraph("b")), tag("tc", paragraph("c"))))
    table = tag("tbl", control(tag("tr", control(tag("tc", paragraph("a"))), tag("tc", inner))))
    step = tag("p", tag("pPr", '<w:pStyle w:val="ListNumber"/>'), tag("ins", run("Greet.")))
    assert lines(control(step, control(step)), table) == ["1. Greet.", "2. Greet.", "a | b | c"]


def test_a_text_box_is_read_once_and_so_is_a_footnote():
    box = tag("txbxContent", paragraph("In the box."))
    both = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    read = lines(tag("p", run("Before "), tag("r", both), run("after.")), footnotes=tag("footnote", paragraph("Note.")))
    assert read == ["Before after.", "In the box.", "Note."]


@pytest.mark.parametrize("block", ["<w:p/>", paragraph("a")], ids=["empty", "filled"])
def test_a_million_paragraphs_are_refused_unparsed(monkeypatch, block):
    blank = docx.Document()
    monkeypatch.setattr(docx, "Document", lambda *source: pytest.fail("parsed") if source else blank)
    with pytest.raises(zoe.InputError, match="over the limit of 1,000,000 XML tags"):
        lines(block * 1_000_000)
