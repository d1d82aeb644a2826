"""Writing the settings of artists as short texts, such as "colour #1f77b4; width 1.5"."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colors, rcParams, rcParamsDefault
from matplotlib.path import Path

from samebits.base.errors import InputError
from samebits.base.installation import digest
from samebits.scenes.artists import private
from samebits.scenes.content.comparing import SETTINGS_SEPARATOR

_ROUND_UP_FROM = 0.5123
"""Not a half, which is where a grey of 0.5 lies, so that noise does not change a colour's byte."""
_OFF_TIES = 1 + 1.2345e-9
_MAX_LISTED = 6
_GENERIC_FONTS = ("serif", "sans-serif", "monospace", "cursive", "fantasy")


def settings(**values: Any) -> str:
    """Join some settings. Those that are None, False or empty are left out."""
    return SETTINGS_SEPARATOR.join(
        name.replace("_", " ") + ("" if value is True else f" {describe(value)}")
        for name, value in values.items()
        if not (value is None or value is False or (isinstance(value, str) and not value))
    )


def join(*texts: str) -> str:
    """Join the results of `settings`."""
    return SETTINGS_SEPARATOR.join(filter(None, texts))


def describe(value: Any) -> str:
    """A setting as text that is the same in each run. Numbers keep six digits."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return six_digits(round(value, 12))
    if value is None or isinstance(value, int | np.bool_ | np.integer | slice):
        return str(value)
    if isinstance(value, numbers.Real):
        return describe(float(value))
    if isinstance(value, Mapping):
        return describe([f"{key}={describe(value[key])}" for key in sorted(value, key=str)])
    if isinstance(value, np.ndarray):
        return describe(value.tolist())
    if isinstance(value, list | tuple | range):
        return f"({' '.join(map(describe, value))})"
    if isinstance(value, Path):
        return f"path {digest(describe([np.asarray(value.vertices).round(5), value.codes]))[:8]}"
    return type(value).__name__


def six_digits(number: float) -> str:
    """A number, rounded so that noise in a round one does not change the last digit."""
    return f"{number * _OFF_TIES + 0:.6g}"


def describe_style(style: Any) -> str:
    """An arrow style, a box style or a connection style, with its arguments."""
    own = {name: value for name, value in vars(style).items() if not name.startswith("_")}
    return f"{type(style).__name__.strip('_')} {digest(describe(own))[:6]}"


def describe_helper(helper: Any) -> str:
    """A locator, a formatter or a path effect, with its arguments."""
    own = private.settings_of(helper)
    return type(helper).__name__.strip("_") + (f" {describe(own)}" if own else "")


def colour(value: Any, alpha: float | None = None) -> str:
    """One colour as #rrggbb, #rrggbbaa or "none"."""
    rgba = colors.to_rgba(value, alpha)
    text = bytes(int(channel * 255 + 1 - _ROUND_UP_FROM) for channel in rgba).hex()
    return "none" if text[6:] == "00" else "#" + text[:6] + text[6:] * (text[6:] != "ff")


def colours(rgba: Any) -> str:
    """An (n, 4) array of colours: a list if there are few, or else a digest."""
    rgba = np.reshape(rgba, (-1, 4))
    if len(rgba) <= _MAX_LISTED:
        names = [colour(tuple(each)) for each in rgba.tolist()]
        return " ".join(names[:1] if len(set(names)) == 1 else names) or "none"
    as_bytes = (rgba * 255 + 1 - _ROUND_UP_FROM).astype(np.uint8)
    if (as_bytes == as_bytes[0]).all():
        return colours(rgba[0])
    return f"{len(rgba)} colours {digest(as_bytes.tobytes())[:12]}"


def unreadable(artist: Any, reason: str) -> InputError:
    """The error for something that a pin cannot cover."""
    return InputError(
        f"cannot pin what this {type(artist).__name__} shows: {reason}. Draw it with matplotlib's "
        "own artists, or save the picture in a rule and pin the file with an [image] scene"
    )


def is_from_matplotlib(thing: Any) -> bool:
    """Whether a class or a function is matplotlib's own."""
    module = getattr(thing, "__module__", None) or ""
    return module.startswith(("matplotlib.", "mpl_toolkits."))


def effects(artist: Any) -> str:
    """The settings that any artist may have. One that draws in its own way is refused."""
    if not (is_from_matplotlib(artist.draw) or private.swarm_line(artist)):
        raise unreadable(artist, "it has its own draw()")
    if artist.get_agg_filter():
        raise unreadable(artist, "it has an agg filter")
    path_effects, sketch = artist.get_path_effects(), artist.get_sketch_params()
    if not (path_effects or sketch):
        return ""
    for effect in path_effects:
        if not is_from_matplotlib(type(effect)):
            raise unreadable(artist, f"it has the path effect {type(effect).__name__}")
    return settings(effects=[describe_helper(e) for e in path_effects] or None, sketch=sketch)


def line_style(line: Any) -> str:
    """The look of a Line2D and its markers."""
    text, alpha = effects(line), line.get_alpha()
    if line.get_linestyle() != "None":
        gap = line.get_gapcolor()
        stroke = settings(
            colour=colour(line.get_color(), alpha),
            line=line.get_linestyle(),
            dashes=private.dashes(line) if line.is_dashed() else None,
            gaps=None if gap is None else colour(gap),
            width=line.get_linewidth(),
            steps=line.get_drawstyle().removeprefix("default"),
            cap=line.get_solid_capstyle().removeprefix("projecting"),
        )
        text = join(stroke, text)
    if isinstance(marker := line.get_marker(), str) and marker.strip().lower() in ("", "none"):
        return text
    is_half_filled = line.get_fillstyle() not in ("full", "none")
    markers = settings(
        marker=marker,
        turned=private.marker_matrix(line),
        size=line.get_markersize(),
        face=colour(line.get_markerfacecolor(), alpha),
        edge=(colour(line.get_markeredgecolor(), alpha), line.get_markeredgewidth()),
        half=is_half_filled and (line.get_fillstyle(), colour(line.get_markerfacecoloralt())),
        every=line.get_markevery(),
    )
    return join(text, markers)


def hatch_style(artist: Any) -> str:
    """The hatching of a patch or a collection. Before 3.10 its width was only in rcParams."""
    if not (hatch := artist.get_hatch()):
        return ""
    has_width = hasattr(artist, "get_hatch_linewidth")
    width = artist.get_hatch_linewidth() if has_width else rcParams["hatch.linewidth"]
    return f"{hatch} {describe(float(width))}"


def _font_name(family: str) -> str:
    """A family such as "serif" stands for the first font in its list, if that list was changed."""
    if family not in _GENERIC_FONTS:
        return family
    chosen, usual = (each[f"font.{family}"][:1] for each in (rcParams, rcParamsDefault))  # type: ignore[index]
    return family if chosen == usual else "".join(chosen)


def patch_style(patch: Any) -> str:
    """The look of a patch, without its shape."""
    edge, hatch = colour(patch.get_edgecolor()), hatch_style(patch)
    has_edge = edge != "none" and patch.get_linewidth() > 0
    line = patch.get_linestyle()
    own = settings(
        face=colour(patch.get_facecolor()),
        edge=(has_edge or bool(hatch)) and edge,
        width=has_edge and patch.get_linewidth(),
        line=has_edge and line not in ("solid", "-") and line,
        hatch=hatch,
    )
    return join(own, effects(patch))


def text_style(text: Any, *, is_placed: bool = True, has_size: bool = True) -> str:
    """The look of a text. Without `is_placed`, its turn and alignment are left to matplotlib."""
    font, box = text.get_fontproperties(), text.get_bbox_patch()
    families, maths = map(_font_name, font.get_family()), font.get_math_fontfamily()
    kinds = (*families, font.get_style(), font.get_weight(), font.get_variant())
    own = settings(
        colour=colour(text.get_color(), text.get_alpha()),
        size=has_size and font.get_size_in_points(),
        font=" ".join(str(kind) for kind in kinds if kind not in ("normal", "sans-serif", 400)),
        maths=maths != "dejavusans" and maths,
        rotation=is_placed and (private.text_rotation(text) % 360 or None),
        aligned=is_placed and f"{text.get_horizontalalignment()} {text.get_verticalalignment()}",
        wrapped=text.get_wrap(),
        tex=text.get_usetex(),
        box=box and f"{describe_style(box.get_boxstyle())} {patch_style(box)}",
    )
    return join(own, effects(text))
