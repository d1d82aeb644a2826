"""A forager eats to lay eggs, while a predator hunts it. Each generation inherits a mutation."""

import math
from dataclasses import dataclass
from typing import Literal

from samebits.models import Drawing, Streams, maths

Point = tuple[float, float]
WIDTH, HEIGHT, LIFE, MEALS_FOR_AN_EGG = 32, 20, 200, 2
WAYS = [(maths.cos(math.tau * i / 8), maths.sin(math.tau * i / 8)) for i in range(8)]


@dataclass
class Forager:
    speed: float = 0.4
    place: Point = (4.0, HEIGHT / 2)
    way: int = 0
    meals: int = 0
    alarm: float = 0.0
    alive: bool = True


def apart(a: Point, b: Point) -> float:
    return float(maths.hypot(a[0] - b[0], a[1] - b[1]))


def moved(place: Point, way: Point, distance: float) -> Point:
    x, y = place[0] + distance * way[0], place[1] + distance * way[1]
    return min(max(x, 0.5), WIDTH - 0.5), min(max(y, 0.5), HEIGHT - 0.5)


def way_to(a: Point, b: Point) -> int:
    return int(round(maths.atan2(b[1] - a[1], b[0] - a[0]) / math.tau * 8) % 8)


class Foraging:
    """A generation lasts 200 steps. An action, from 0 to 7, steers in place of the brain."""

    version = 1

    def __init__(
        self, streams: Streams, brain: Literal["wanderer", "reflex", "planner"] = "reflex"
    ) -> None:
        self.growth, self.prowl = streams["food"], streams["predator"]
        self.whim, self.mutation = streams["brain"], streams["mutation"]
        self.think, self.time, self.eggs, self.caught = getattr(self, brain), 0, 0, 0
        self.hatch(0.4)

    def hatch(self, speed: float) -> None:
        """All that belongs to a generation is made here, so none of it can be left over."""
        self.forager, self.trail = Forager(speed), [Forager.place]
        self.predator: Point = (WIDTH - 4.0, self.prowl.uniform(2, HEIGHT - 2))
        self.food = [self.sprout() for _ in range(14)]

    def sprout(self) -> Point:
        return self.growth.uniform(1, WIDTH - 1), self.growth.uniform(1, HEIGHT - 1)

    def nearest_food(self, place: Point) -> Point:
        return min(self.food, key=lambda food: (apart(food, place), food))

    def wanderer(self, me: Forager) -> int:
        return int((me.way + self.whim.choice([-1, 0, 1], [1, 4, 1])) % 8)

    def reflex(self, me: Forager) -> int:
        """One leaky neuron charges as the predator looms. While it is high, the forager flees."""
        me.alarm = 0.6 * me.alarm + maths.exp(2 - apart(me.place, self.predator))
        if me.alarm > 1:
            return way_to(self.predator, me.place)
        return way_to(me.place, self.nearest_food(me.place))

    def planner(self, me: Forager) -> int:
        """Tries each way in its mind, and weighs the nearest food against the danger."""

        def cost(way: int) -> float:
            there = moved(me.place, WAYS[way], me.speed)
            danger = 12 * maths.exp(1 - apart(there, self.predator))
            return float(apart(there, self.nearest_food(there)) + danger)

        return min(range(8), key=cost)

    def step(self, action: int | None = None) -> int | None:
        """Gives its decision: the way that the forager took."""
        if self.time and self.time % LIFE == 0:
            self.hatch(self.forager.speed * self.mutation.lognormal(0, 0.1))
        self.time += 1
        if not (me := self.forager).alive:
            return None
        if action not in (None, *range(8)):
            raise ValueError(f"an action is a way from 0 to 7, not {action!r}")
        me.way = self.think(me) if action is None else action
        me.place = moved(me.place, WAYS[me.way], me.speed)
        self.trail.append(me.place)
        if apart(food := self.nearest_food(me.place), me.place) < 0.8:
            self.food[self.food.index(food)] = self.sprout()
            me.meals += 1
            self.eggs += me.meals % MEALS_FOR_AN_EGG == 0
        aim = (way_to(self.predator, me.place) + self.prowl.integer(-1, 2)) % 8
        self.predator = moved(self.predator, WAYS[aim], 0.3)
        if apart(self.predator, me.place) < 0.9:
            me.alive, self.caught = False, self.caught + 1
        return me.way

    def state(self) -> dict[str, object]:
        return {"forager": self.forager, "predator": self.predator, "food": self.food}

    def measures(self) -> dict[str, int]:
        return {"eggs": self.eggs, "caught": self.caught}

    def picture(self) -> Drawing:
        drawing = Drawing(WIDTH, HEIGHT)
        drawing.line(self.trail, 0.15, 3)
        for food in self.food:
            drawing.circle(*food, 0.35, 5)
        drawing.circle(*self.predator, 0.9, 4)
        drawing.circle(*self.forager.place, 0.45, 1)
        return drawing
