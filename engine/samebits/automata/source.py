"""The source for cellular automata: how the pipeline normalises, runs and draws their scenes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from samebits.automata.browser.site_files import site_files
from samebits.automata.patterns import pattern_files
from samebits.automata.runtime.claims import registry as claim_registry
from samebits.automata.scene import inputs, presets, rule_files, topics, upgrades
from samebits.automata.scene.automaton_keys import Automaton, Start
from samebits.automata.scene.claim_keys import IDENTITY_CLAIMS
from samebits.automata.scene.functions.replacing import names_function
from samebits.automata.scene.keys import AutomataScene, CellFigure, Tiling
from samebits.automata.scene.normalise.scene import normalise_scene
from samebits.base import installation
from samebits.base.errors import MismatchError
from samebits.base.layout import MODELS
from samebits.scenes.content.comparing import Content
from samebits.scenes.content.recorded import Recorded
from samebits.scenes.context import Context
from samebits.scenes.figure_keys import Animation, Figure, Panel
from samebits.scenes.formats import PICTURES
from samebits.scenes.key_types import Measures, plain
from samebits.scenes.results import Pictures, Result
from samebits.scenes.source import GoldenRows, Topics, Writer
from samebits.scenes.stepping_source import SteppingSource
from samebits.scenes.tolerances import Tolerances
lazy from samebits.automata import golden_runs
lazy from samebits.automata.browser.export import BrowserExport
lazy from samebits.automata.runtime import exports
lazy from samebits.automata.runtime.exports import WRITERS
lazy from samebits.automata.runtime.hardware import choose_hardware
lazy from samebits.automata.runtime.setup import build_domain
lazy from samebits.automata.runtime.simulation import Simulation
lazy from samebits.automata.tilings.fingerprint import fingerprint
lazy from samebits.automata.view.cell_renderer import CellRenderer
lazy from samebits.automata.view.slices import SliceRenderer
lazy from samebits.automata.view.viewport import frame_worlds
lazy from samebits.drawing.renderers import PanelRenderer
lazy from samebits.scenes.figures import figure_files

_GOLDEN_TABLES = {
    "geometry": "tiling, hash of the coordinates' bits, hash of both neighbour lists",
    "semantics": "rule family, its version, hash of the cells that its examples reach",
    "weights": "tiling, hash of the weights of Lenia's examples; or of their tables of growth",
    "dynamics": "run, state hash",
    "presets": "preset, state hash after 48 generations",
}
"""The columns of each table of pins. Those that show a failure's cause come before its effects."""


class AutomataSource(SteppingSource[AutomataScene]):
    """Scenes with a tiling, automata or a preset. `Source` documents each method."""

    scene_type = AutomataScene
    usual_measures = ("population",)
    time_label = "Generation"
    file_endings = tuple(pattern_files.SUFFIXES)
    golden_tables = _GOLDEN_TABLES
    notes_its_reads = True

    def prepare(self, keys: dict[str, Any]) -> None:
        """Keep a preset from replacing an explicit "square", which looks like the default."""
        match keys:
            case {"preset": str(), "tiling": {"family": "square"} as tiling}:
                tiling["family"] = "4.4.4.4"

    def expand(self, scene: AutomataScene, varied: Collection[str]) -> AutomataScene:
        """Write out the preset, unless that is what varies."""
        return scene if "preset" in varied else presets.apply_preset(scene)

    def normalise(self, scene: AutomataScene, folder: Path | None) -> AutomataScene:
        """Write out the preset, inline patterns and rule files, and size the tiling."""
        scene = normalise_scene(presets.apply_preset(scene), folder)
        claim_registry.validate_claims(scene)
        return scene

    def upgrade_saved(
        self, scene: AutomataScene, content: Content, version: str | None
    ) -> AutomataScene:
        """Write out the second set of ants that 0.1.0 gave a random start on the open plane."""
        return upgrades.with_doubled_ants(scene) if version == "0.1.0" else scene

    def read_file(self, path: Path) -> AutomataScene | None:
        """The scene of a pattern file, preset:ID or apgcode:CODE."""
        return inputs.scene_for(path)

    def variables(self, scene: AutomataScene) -> dict[str, object]:
        """The names of the rules, and the numbers that the scene claims."""
        labels = (automaton.parsed_rule.label for automaton in scene.automata)
        claims = scene.claims
        return {
            "rule": ", ".join(label.partition("@")[0] for label in labels),
            "lost": claims.lost,
            "period": claims.period,
            "displacement": claims.displacement,
            "dies": None if isinstance(claims.dies, bool) else claims.dies,
            **(asdict(claims.highway) if claims.highway else {}),
            **{key: getattr(claims, key) for key in IDENTITY_CLAIMS},
            **dict(zip(("width", "height"), claims.bounding_box or (None, None), strict=True)),
            "objects": None if claims.objects is None else sum(claims.objects.values()),
            **(claims.objects or {}),
        }

    def named_file(self, key: str, text: str, folder: Path) -> Path | None:
        """A pattern file, the .rule file that a rule's name may stand for, or models/."""
        if key in ("rule", "rules") and names_function(text):
            return Path(MODELS)
        if text.lower().endswith(rule_files.ENDINGS):
            return folder / text
        return folder / f"{text}.rule" if key == "rule" else super().named_file(key, text, folder)

    def code_key(self, drawing: bool) -> str:
        """This package, of which only drawing uses view/ and browser/."""
        unused = () if drawing else ("automata/view/", "automata/browser/")
        return installation.code_key(("automata/",), unused)

    def device_key(self, backend: str) -> str:
        """The adapter and its driver, if a GPU is asked for."""
        return gpu.key if (gpu := choose_hardware(backend).gpu) else ""

    def golden_rows(self) -> GoldenRows:
        """Hash every tiling, and runs of every rule family and preset."""
        return golden_runs.measure()

    def golden_topics(self, scene: AutomataScene) -> Topics:
        """Its tilings and rule families, and the open plane if it runs there."""
        return topics.of_scene(scene)

    def golden_rows_about(self, topics: Topics) -> GoldenRows:
        """Only those runs whose tiling and rule families are all among the topics."""
        return golden_runs.measure(topics)

    def check_golden_change(self, pinned: GoldenRows, now: GoldenRows) -> None:
        """A rule family that behaves otherwise must have a higher version."""
        for name in sorted(pinned.keys() & now.keys()):
            has_changed = name.startswith("semantics:") and now[name] != pinned[name]
            if has_changed and int(now[name][0]) <= int(pinned[name][0]):
                problem = f"{name} has changed, so its family's version must first be raised"
                place = "in its file under rules/families/"
                raise MismatchError(f"{problem} above {pinned[name][0]}, {place}")

    def start(self, scene: AutomataScene, context: Context) -> Simulation:
        """The first state, on the hardware that the context allows."""
        return Simulation(scene, choose_hardware(context.backend, context.threads))

    def geometry(self, scene: AutomataScene) -> str:
        """A digest of the tilings of the scene and its panels."""
        tilings = (run.tiling for run in (scene, *(panel for _, panel in scene.panels)))
        shapes = dict.fromkeys((tiling.family, tiling.options) for tiling in tilings if tiling)
        return installation.digest(*(part for shape in shapes for part in fingerprint(*shape)))

    def count_cells(self, scene: AutomataScene) -> int:
        """The cells of the tiling."""
        return (scene.tiling and scene.tiling.cells) or build_domain(scene).count

    def false_claims(
        self,
        scene: AutomataScene,
        measures: Measures,
        recorded: Recorded,
        tolerances: Tolerances | None,
    ) -> Iterator[str]:
        """The population is the one claim that needs no more running."""
        if (claimed := scene.claims.population) not in (None, found := measures["population"]):
            yield f"the scene claims a population of {claimed}, and it is {found}"

    def claims_need_running(self, scene: AutomataScene) -> bool:
        """Whether any claim has a check that needs the world."""
        return any(claim_registry.CLAIMS[key].check for key in plain(scene.claims))

    def check_claims(self, world: Simulation) -> Iterator[str]:
        """Test periods, deaths and the other claims by stepping copies of the world."""
        return claim_registry.check_claims(world)

    def run_and_draw(self, scene: AutomataScene, context: Context) -> tuple[Result, Pictures]:
        """Also export what a reader's browser needs to run the scene."""
        export = BrowserExport(world := self.start(scene, context))
        result = self._run(world, context, export.visits)
        pictures = figure_files.draw_all(world, self.poster_scene(world))
        export.add_to(pictures)
        return result, pictures

    def browser_files(self) -> Mapping[str, bytes]:
        """The driver, and the shaders of the GPU back end."""
        return site_files()

    def panel_renderer(self, world: Simulation, figure: CellFigure, room: int) -> PanelRenderer:
        """What draws the cells."""
        return (SliceRenderer if figure.slice else CellRenderer)(world, figure, room)

    def frame(self, worlds: Sequence[Simulation], animation: Animation | None) -> list[Figure]:
        """Crop worlds on the open plane to all that they reach."""
        return list(frame_worlds(worlds, animation))

    def poster_scene(self, world: Simulation) -> AutomataScene:
        """The scene with the crops that its animation takes on the open plane."""
        scene, animation = world.scene, world.scene.figure.animation
        if not (animation and any(run.tiling and run.tiling.is_open for run in scene.all_scenes)):
            return scene
        figures: list[Any] = self.frame(world.panel_worlds() or [world], animation)
        views = [{"crop": figure.crop, "window": figure.window} for figure in figures]
        if not scene.panels:
            return scene.with_figure(**views[0])
        pairs = zip(scene.panels, views, strict=True)
        cropped = (Panel(label, run.with_figure(**view)) for (label, run), view in pairs)
        return scene.with_figure(panels=tuple(cropped))

    def writers(self) -> Mapping[str, Writer]:
        """Pattern files, numpy arrays and GeoJSON."""
        return WRITERS

    def check_writable(self, world: Simulation, kind: str) -> None:
        """Refuse a tiling or a size that the format cannot hold."""
        exports.check_writable(world.state, kind)
        if kind in PICTURES and not (world.scene.panels or world.scene.figure.plot):
            figure_files.FigureFile(world, kind)

    def preload(self) -> None:
        """Draw a tiny world, and then animate it. The gate compiles stepping in the meantime."""
        life = Automaton("Life", start=Start(rle="3o!"))
        still = AutomataScene(tiling=Tiling(size=(5, 5)), automata=(life,))
        for scene in (still, still.with_figure(animation=Animation(frames=2))):
            self.run_and_draw(self.normalise(scene, None), Context())
