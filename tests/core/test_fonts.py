"""Labels in other scripts are drawn if any font can, and cost one warning if not."""

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from marketlit.core import figure
from marketlit.core.display import new_figure

LABELS = ["海岸", "さんち", "산지"]


def font_of_wedges(path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 900))
    pen.lineTo((900, 0))
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "wedge": pen.glyph()}
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(letter): "wedge" for letter in "".join(LABELS)})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": "Wedges", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


@pytest.fixture
def draw(monkeypatch):
    def with_fonts(fonts):
        monkeypatch.setattr(figure, "_installed", lambda: fonts)
        figure._spare_fonts.cache_clear()
        drawing, axes = new_figure()
        axes.barh(LABELS, [1, 2, 3])
        return figure.png(drawing)

    figure._warn_of_boxes.cache_clear()
    yield with_fonts
    figure._spare_fonts.cache_clear()


def test_an_installed_font_is_found(draw, tmp_path, recwarn):
    wedges = draw([font_of_wedges(tmp_path / "wedges.ttf")])
    assert not recwarn
    assert draw([]) == draw([]) != wedges
    assert len(recwarn) == 1 and "Noto Sans CJK" in str(recwarn[0].message)
