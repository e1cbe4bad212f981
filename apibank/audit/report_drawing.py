"""Intervals drawn against a claim, with no script, so that the exported report holds them too."""

from math import floor

from markupsafe import Markup

from apibank.audit.claims import Claim
from apibank.core.phrases import percent, percent_and_span, span, stated
from apibank.core.statistics import Interval
from apibank.render.elements import join

_WIDTH, _LEFT, _RIGHT, _TOP, _ROW = 920, 170, 220, 30, 36

_SVG = Markup('<svg class="ab-forest" viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>')
_LINE = Markup('<line class="{}" x1="{:.1f}" x2="{:.1f}" y1="{}" y2="{}"/>')
_TEXT = Markup('<text class="{}" x="{:.1f}" y="{}" text-anchor="{}">{}</text>')
_BAND = Markup('<rect class="ab-band" x="{:.1f}" width="{:.1f}" y="{}" height="{}"/>')
_DOT = Markup('<circle class="{}" cx="{:.1f}" cy="{}" r="5"/>')
_STRIP = Markup(
    '<span class="ab-strip"><i class="ab-strip-claim" style="left:{:.1%}"></i>'
    '<i class="ab-strip-span" style="left:{:.1%};right:{:.1%}"></i>'
    '<i class="ab-strip-dot" style="left:{:.1%}"></i></span>'
)


def forest_svg(claim: Claim, rows: list[tuple[str, float, Interval]]) -> Markup:
    """Each row's label, rate and interval. The first is the one that the verdict rests on."""
    least = min(claim.floor, *(interval[0] for _, _, interval in rows))
    step = 5 if least > 0.62 else 10
    start = max(0, floor((least * 100 - 3) / step) * step)
    bottom = _TOP + _ROW * len(rows) + 6

    def x(rate: float) -> float:
        return _LEFT + (rate * 100 - start) / (100 - start) * (_WIDTH - _LEFT - _RIGHT)

    parts = [_BAND.format(x(claim.floor), x(claim.rate) - x(claim.floor), _TOP - 8, bottom - _TOP + 8)]
    for tick in range(start, 101, step):
        parts.append(_LINE.format("ab-grid", x(tick / 100), x(tick / 100), _TOP - 8, bottom))
        parts.append(_TEXT.format("ab-tick", x(tick / 100), bottom + 16, "middle", f"{tick}%"))
    parts += [
        _TEXT.format("ab-tick", _LEFT - 24, bottom + 16, "end", f"Share {claim.counted}"),
        _LINE.format("ab-floor", x(claim.floor), x(claim.floor), _TOP - 12, bottom),
        _LINE.format("ab-claim", x(claim.rate), x(claim.rate), _TOP - 12, bottom),
        _TEXT.format("ab-tick", x(claim.floor) - 4, 13, "end", f"Close enough from {stated(claim.floor)}"),
        _TEXT.format("ab-strong", x(claim.rate) - 2, 13, "start", f"Claim {stated(claim.rate)}"),
    ]
    for index, (label, rate, (low, high)) in enumerate(rows):
        y, css = _TOP + _ROW * index + 17, "ab-aside" if index else "ab-main"
        caption = percent(rate) if low == high else percent_and_span(rate, (low, high))
        parts += [
            _TEXT.format("" if index else "ab-strong", _LEFT - 24, y + 4, "end", label),
            _LINE.format(css, x(low), x(high), y, y),
            *(_LINE.format(css, x(end), x(end), y - 6, y + 6) for end in (low, high)),
            _DOT.format(css, x(rate), y),
            _TEXT.format("" if index else "ab-strong", _WIDTH - _RIGHT + 22, y + 4, "start", caption),
        ]
    spoken = "; ".join(f"{label}: {span(interval)}" for label, _, interval in rows)
    return _SVG.format(_WIDTH, bottom + 24, f"Against the claim of {stated(claim.rate)}. {spoken}", join(parts))


def strip_html(rate: float | None, interval: Interval | None, claim: float) -> Markup:
    """A table's cell: the interval on a scale from 0 to 100%, with a mark at the claim."""
    if rate is None or interval is None:
        return Markup()
    return _STRIP.format(claim, interval[0], 1 - interval[1], rate)
