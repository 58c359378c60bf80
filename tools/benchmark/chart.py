"""Draw the timed rows of the benchmark's Markdown as an SVG bar chart.

Usage: python -m tools.benchmark.chart < docs/performance.md > FILE
"""

import html
import re
import sys

_ROW = re.compile(
    r'^\| (\d+ \w+: (?:create|add one|roll [^|]+|delete)) '
    r'\| ([\d.]+) s \| ([\d.]+) s \|',
    re.MULTILINE)
_LABEL_WIDTH, _BAR_WIDTH, _ROW_HEIGHT = 290, 360, 44
_STOCK_COLOUR, _ZONED_COLOUR = '#9aa0a6', '#1a73e8'


def draw(markdown: str) -> str:
    rows = [(label, float(stock), float(zoned))
            for label, stock, zoned in _ROW.findall(markdown)]
    longest = max(stock for _, stock, _ in rows)
    parts = []
    for number, (label, stock, zoned) in enumerate(rows):
        top = 12 + number * _ROW_HEIGHT
        parts.append(
            f'<text x="10" y="{top + 21}">{html.escape(label)}</text>')
        for y, seconds, colour, note in (
                (top, stock, _STOCK_COLOUR, 'stock'),
                (top + 17, zoned, _ZONED_COLOUR,
                 f'zoned, {stock / zoned:.1f}x')):
            width = max(_BAR_WIDTH * seconds / longest, 1)
            parts.append(
                f'<rect x="{_LABEL_WIDTH}" y="{y}" width="{width:.0f}" '
                f'height="15" fill="{colour}"/>'
                f'<text x="{_LABEL_WIDTH + width + 6:.0f}" y="{y + 12}">'
                f'{seconds:g} s {note}</text>')
    return '\n'.join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="760" '
        f'height="{12 + len(rows) * _ROW_HEIGHT}" font-family="sans-serif" '
        'font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>', *parts, '</svg>'])


if __name__ == '__main__':
    print(draw(sys.stdin.read()))
