"""The colour of each outcome, the same in every view. They differ for colour-blind eyes too."""

COLOURS = {
    "valid": "#2fbf8f",
    "incorrect_landing": "#f2c14e",
    "out": "#f0605d",
    "miss": "#9aa5b8",
    "unsure": "#c79bff",
    "ball": "#ffffff",
    "table": "#1f5596",
}


def rgb(name: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(COLOURS[name][1:])
    return red, green, blue


def bgr(name: str) -> tuple[int, int, int]:
    red, green, blue = rgb(name)
    return blue, green, red
