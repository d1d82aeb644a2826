"""Faults for `Bench.inject`. Each takes the module that it is injected into, and patches it."""

# Drawing


def shift_a_colour(palettes):
    from dataclasses import replace

    paper = palettes.PALETTES["paper"]
    palettes.PALETTES["paper"] = replace(paper, empty=paper.empty ^ 1)


def thicken_lines(_painting):
    from matplotlib.axes import Axes

    plot = Axes.plot
    Axes.plot = lambda *arguments, **style: plot(*arguments, **style | {"linewidth": 3})


def slow_down_frames(world_renderer):
    frames = world_renderer.WorldRenderer.frames

    def slow_frames(*arguments, **keywords):
        return (frame._replace(ms=2 * frame.ms) for frame in frames(*arguments, **keywords))

    world_renderer.WorldRenderer.frames = slow_frames


# Running, in ways that the gate does not see


def change_geometry_digest(source):
    geometry = source.AutomataSource.geometry
    source.AutomataSource.geometry = lambda *arguments: geometry(*arguments)[::-1]


def flip_a_cell(simulation, generation):
    """Flip the first cell whenever a call of `step` ends at this generation."""
    step = simulation.Simulation.step

    def step_and_flip(world, *arguments, **keywords):
        step(world, *arguments, **keywords)
        if world.generation == generation:
            world.state.fields[0].cells[0] ^= 1

    simulation.Simulation.step = step_and_flip


def miscount_a_plotted_point(stepping_world):
    run = stepping_world.SteppingWorld.run

    def run_and_miscount(world, *visits):
        result = run(world, *visits)
        for series in result.series:
            series.y[0] += 1
        return result

    stepping_world.SteppingWorld.run = run_and_miscount


# Rules and tilings, which the gate checks


def break_life(birth_survival):
    """Give Life the behaviour of another rule, under the same name."""
    from dataclasses import replace

    parse = birth_survival.parse

    def misparse(text):
        rule = parse(text)
        is_life = rule and rule.notation == "B3/S23"
        return replace(rule, form=parse("B2/S23").form) if is_life else rule

    birth_survival.parse = misparse


def turn_less(ant):
    """Turmites share the table of turns, and keep the original."""
    ant.TURNS = ant.TURNS | {"L2": ant.TURNS["L"]}


def raise_version(family):
    from dataclasses import replace

    family.FAMILY = replace(family.FAMILY, version=family.FAMILY.version + 1)


def keep_only_runs_about(golden_runs, topics):
    runs_about = golden_runs._runs_about
    golden_runs._runs_about = lambda _: runs_about(frozenset(topics))


def mirror_snub_hexagons(archimedean):
    snub = archimedean.TILINGS["3.3.3.3.6"]
    archimedean.TILINGS["3.3.3.3.6"] = snub._replace(a=(0, 2, 2), b=(2, 4, 4))


# These bring a build to a known point, and print a line for `wait_for`. No cache key covers the
# modules `checking` and `cancellation`, so a fault in them makes nothing stale.


def hang_before_storing(_checking, figures):
    """Stop the renders of these figures when their pictures are written, but not their entries."""
    import os
    import threading

    from samebits.base import checksums

    store = checksums.store

    def store_or_hang(path, value):
        if path.parent.name in figures:
            os.write(2, b"<hanging>\n")
            threading.Event().wait()
        store(path, value)
        if "renders" in path.parts:
            os.write(2, b"<stored>\n")

    checksums.store = store_or_hang


def pause_before_rendering(checking):
    """Once the missing renders are listed, wait until standard input is closed."""
    import os

    run_all = checking.run_all

    def pause_and_run(tasks):
        if tasks:
            os.write(2, b"<paused>\n")
            os.read(0, 1)
        return run_all(tasks)

    checking.run_all = pause_and_run


def report_heartbeats(_cancellation):
    import os

    from samebits.base import heartbeat

    beat = heartbeat.beat

    def beat_and_report():
        beat()
        os.write(2, b"<heartbeat>\n")

    heartbeat.beat = beat_and_report


def wait_for_tasks_to_stop(cancellation):
    """After Ctrl-C, let tasks reach their next heartbeat, however busy the machine is."""
    assert cancellation._SECONDS_TO_STOP
    cancellation._SECONDS_TO_STOP = 600


def compile_for_ever(_jit):
    """Make the first call of a kernel stay in numba's compiler, which has no heartbeat."""
    import os

    import numba
    from numba.core.dispatcher import Dispatcher

    compile_once = Dispatcher.compile

    def compile_again_and_again(*_):
        os.write(2, b"<compiling>\n")
        while True:
            compile_once(numba.njit(lambda: 0), ())

    Dispatcher.compile = compile_again_and_again
