"""A layout of your own: a line such as `the soup was cold => angry`."""

from bernie.data.readers.layouts import Layout


class Arrows(Layout):
    parses_file = True

    def recognise(self, reading):
        lines = [line for line in reading.head if line.strip()]
        return bool(lines) and all(" => " in line for line in lines)

    def convert(self, reading):
        for number, line in reading.lines:
            text, label = line.rsplit(" => ", 1) if " => " in line else (line, None)
            yield f"{reading.name}, line {number}", {"text": text, "label": label}
